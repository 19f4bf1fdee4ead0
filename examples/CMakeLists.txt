# Each example is one program.
