// gzip on every core, by tine::parallel_pipeline: read a block, compress it, write it in order.
//
// The method is that of Mark Adler's pigz. Each block is compressed alone, with the end of the one
// before as its dictionary, and ends on a byte boundary, so together they make one deflate stream.

#include <tine/tine.hpp>

#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "command_line.hpp"

namespace {

using bytes = std::vector<unsigned char>;

constexpr std::size_t block_size = std::size_t{128} * 1024;
constexpr std::size_t window_size = std::size_t{32} * 1024;  // how far back deflate may refer

/// An open file, whose errors name it.
class file {
 public:
  file(std::FILE* stream, std::string name, const char* action)
      : stream_(stream), name_(std::move(name)), action_(action) {
    if (!stream_) fail();
  }

  [[nodiscard]] struct stat status() const {
    struct stat result{};
    if (fstat(fileno(stream_.get()), &result) != 0) fail();
    return result;
  }

  /// Gives fewer than `count` bytes only at the end.
  [[nodiscard]] bytes read(std::size_t count) {
    bytes data(count);
    data.resize(std::fread(data.data(), 1, count, stream_.get()));
    if (std::ferror(stream_.get()) != 0) fail();
    return data;
  }

  void write(const bytes& data) {
    if (std::fwrite(data.data(), 1, data.size(), stream_.get()) != data.size()) fail();
  }

  void close() {
    if (std::fclose(stream_.release()) != 0) fail();
  }

 private:
  struct closer {
    void operator()(std::FILE* stream) const noexcept { static_cast<void>(std::fclose(stream)); }
  };

  [[noreturn]] void fail() const {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), action_ + (' ' + name_));
  }

  std::unique_ptr<std::FILE, closer> stream_;
  std::string name_;
  const char* action_;
};

struct plain_block {
  bytes dictionary;
  bytes data;
};

struct packed_block {
  bytes data;
  std::size_t plain_size;
  uLong checksum;
};

/// zlib's state. It takes 256 KiB, so it is made once for each thread, not for each block.
class deflater {
 public:
  deflater() {
    constexpr int raw_stream = -MAX_WBITS;
    check(deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, raw_stream, 8,
                       Z_DEFAULT_STRATEGY));
  }
  deflater(const deflater&) = delete;
  deflater& operator=(const deflater&) = delete;
  ~deflater() { deflateEnd(&stream_); }

  packed_block pack(const plain_block& plain) {
    check(deflateReset(&stream_));
    if (!plain.dictionary.empty()) {
      check(deflateSetDictionary(&stream_, plain.dictionary.data(),
                                 static_cast<uInt>(plain.dictionary.size())));
    }
    constexpr std::size_t room_to_flush = 16;
    bytes packed(deflateBound(&stream_, plain.data.size()) + room_to_flush);
    stream_.next_in = plain.data.data();
    stream_.avail_in = static_cast<uInt>(plain.data.size());
    stream_.next_out = packed.data();
    stream_.avail_out = static_cast<uInt>(packed.size());
    check(deflate(&stream_, Z_SYNC_FLUSH));
    if (stream_.avail_out == 0) check(Z_BUF_ERROR);
    packed.resize(packed.size() - stream_.avail_out);
    return {std::move(packed), plain.data.size(), crc32_z(0, plain.data.data(), plain.data.size())};
  }

 private:
  static void check(int status) {
    if (status != Z_OK) throw std::runtime_error(std::string("zlib: ") + zError(status));
  }

  z_stream stream_{};
};

/// An empty last block, then the checksum and the length modulo 2^32 (RFC 1952).
bytes trailer(uLong checksum, std::uint64_t length) {
  bytes result{3, 0};
  for (const std::uint64_t field : {std::uint64_t{checksum}, length}) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
      result.push_back(static_cast<unsigned char>(field >> shift));
    }
  }
  return result;
}

void gzip(file& input, file& output) {
  output.write({0x1F, 0x8B, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3});  // no name, no time, Unix

  bytes window;
  tine::scratch_pool<deflater> deflaters;
  uLong checksum = 0;
  std::uint64_t length = 0;

  const auto read = [&]() -> std::optional<plain_block> {
    bytes data = input.read(block_size);
    if (data.empty()) return std::nullopt;
    const auto tail = std::span(data).last(std::min(window_size, data.size()));
    return plain_block{std::exchange(window, bytes(tail.begin(), tail.end())), std::move(data)};
  };
  const auto pack = [&](const plain_block& block) { return deflaters.borrow()->pack(block); };
  const auto write = [&](const packed_block& block) {
    output.write(block.data);
    checksum = crc32_combine(checksum, block.checksum, static_cast<z_off_t>(block.plain_size));
    length += block.plain_size;
  };
  tine::parallel_pipeline(4 * tine::current_pool().size(), read, tine::parallel_stage(pack),
                          tine::ordered_stage(write));

  output.write(trailer(checksum, length));
  output.close();
}

void gzip_standard_streams() {
  file input(stdin, "the standard input", "cannot read");
  file output(stdout, "the standard output", "cannot write");
  if (isatty(STDOUT_FILENO) != 0)
    throw std::runtime_error("will not write gzip data to a terminal");
  const struct stat from = input.status();
  const struct stat to = output.status();
  if (S_ISREG(from.st_mode) && from.st_dev == to.st_dev && from.st_ino == to.st_ino) {
    throw std::runtime_error("the output is the input");
  }
  gzip(input, output);
}

void gzip_file(const std::string& path) {
  const std::string target = path + ".gz";
  file input(std::fopen(path.c_str(), "rb"), "'" + path + "'", "cannot read");
  umask(umask(0) | (~input.status().st_mode & 0077U));  // a private file stays private
  // "x" refuses any file that exists, and so also a link to the input.
  file output(std::fopen(target.c_str(), "wbx"), "'" + target + "'", "cannot write");
  try {
    gzip(input, output);
  } catch (...) {
    static_cast<void>(std::remove(target.c_str()));
    throw;
  }
  std::cout << "wrote " << target << '\n';
}

void run(std::string_view path) {
  path == "-" ? gzip_standard_streams() : gzip_file(std::string(path));
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_main(
      argc, argv,
      {.usage = "Usage: parallel_gzip [FILE]\n"
                "Compresses FILE into FILE.gz, which must not exist, and keeps FILE.\n"
                "With no FILE, or with -, compresses the standard input to the standard output.\n",
       .default_argument = "-",
       .run = run});
}
