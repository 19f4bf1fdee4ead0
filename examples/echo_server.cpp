// An echo server with a task per connection: plain loops that wait on sockets through Boost.Asio.

#include <array>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/write.hpp>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iostream>
#include <string>
#include <string_view>
#include <system_error>

#include <tine/asio.hpp>
#include <tine/tine.hpp>

#include "command_line.hpp"

namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

void echo(tcp::socket socket) {
  std::array<char, 4096> data{};
  try {
    socket.set_option(tcp::no_delay(true));
    while (true) {
      const std::size_t size = socket.async_read_some(asio::buffer(data), tine::use_task);
      asio::async_write(socket, asio::buffer(data, size), tine::use_task);
    }
  } catch (const boost::system::system_error& failure) {
    // One client's trouble must not escape, since that would cancel all the others.
    if (failure.code() == asio::error::eof) return;
    std::cerr << "lost a client: " + failure.code().message() + '\n';
  }
}

void accept_clients(tcp::acceptor& listener, tine::task_group& server) {
  while (true) {
    try {
      server.run(std::bind_front(echo, listener.async_accept(tine::use_task)));
    } catch (const boost::system::system_error& failure) {
      // Most likely out of file descriptors, until a client leaves.
      std::cerr << "cannot accept a client: " + failure.code().message() + '\n';
      tine::this_task::sleep_for(std::chrono::milliseconds(100));
    }
  }
}

tcp::acceptor listen_on(tine::asio_context& io, std::string_view port) {
  const unsigned number = port == "any" ? 0 : example::parse_count(port, 65535);
  try {
    return {io, {asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(number)}};
  } catch (const boost::system::system_error& failure) {
    throw std::system_error(failure.code(), "cannot listen on port " + std::string(port));
  }
}

void run(std::string_view port) {
  tine::asio_context io;
  asio::signal_set stop_signals(io, SIGINT, SIGTERM);
  tcp::acceptor listener = listen_on(io, port);
  std::cout << "listening on " << listener.local_endpoint() << '\n' << std::flush;

  tine::task_group server;
  server.run([&] { accept_clients(listener, server); });
  server.run([&] {
    stop_signals.async_wait(tine::use_task);
    server.cancel();  // each task's wait throws, which closes its socket
  });
  server.wait();
  std::cout << "stopped\n";
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_main(
      argc, argv,
      {.usage = "Usage: echo_server [PORT]\n"
                "Sends back what clients send to 127.0.0.1:PORT (default: any free port), until\n"
                "SIGINT or SIGTERM.\n",
       .default_argument = "any",
       .run = run});
}
