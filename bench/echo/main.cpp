// An echo server with 5,000 loopback connections: a task per connection against Asio's callbacks.
// The same client drives each from this process, so its time is part of every figure.

#include <sys/resource.h>

#include <array>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <tine/asio.hpp>
#include <tine/tine.hpp>

#include "harness/harness.hpp"

namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::size_t connections = 5000;
constexpr int trips_per_connection = 4;

using message = std::array<std::uint64_t, 8>;
using server_buffer = std::array<char, 1024>;

void allow_enough_descriptors() {
  constexpr rlim_t needed = 2 * connections + 1000;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur >= needed) return;
  limit.rlim_cur = needed;
  if (setrlimit(RLIMIT_NOFILE, &limit) != 0) {
    throw std::runtime_error("the hard limit on open files must be at least " +
                             std::to_string(needed));
  }
}

/// Keeps one message in flight, and checks what comes back.
class client {
 public:
  client(asio::io_context& io, const tcp::endpoint& server, std::uint64_t number) : socket_(io) {
    socket_.connect(server);
    socket_.set_option(tcp::no_delay(true));
    socket_.set_option(tcp::socket::linger(true, 0));  // or closed ones would use up the ports
    sent_.fill(number);
  }

  void make_trips(int count) {
    if (count == 0) return;
    ++sent_.front();
    asio::write(socket_, asio::buffer(sent_));
    asio::async_read(socket_, asio::buffer(received_), [=, this](error_code failure, std::size_t) {
      bench::check(!failure && received_ == sent_, "the message that was sent");
      make_trips(count - 1);
    });
  }

 private:
  tcp::socket socket_;
  message sent_{};
  message received_{};
};

/// An `io_context` with one thread.
struct io_thread {
  asio::io_context io{1};
  std::jthread thread;
  asio::executor_work_guard<asio::io_context::executor_type> work{io.get_executor()};

  io_thread() {
    thread = std::jthread([this] { io.run(); });
  }
};

/// A context per thread and no reference counts: Asio's fastest arrangement.
class callback_server {
 public:
  explicit callback_server(int threads) : threads_(static_cast<std::size_t>(threads)) {}

  asio::io_context& next_context() { return threads_[sessions_.size() % threads_.size()].io; }
  void serve(tcp::socket socket) { sessions_.emplace_back(std::move(socket)).read(); }

  ~callback_server() {
    for (io_thread& own : threads_) own.work.reset();
    for (io_thread& own : threads_) own.thread.join();
  }

 private:
  struct session {
    explicit session(tcp::socket accepted) : socket(std::move(accepted)) {}

    void read() {
      socket.async_read_some(asio::buffer(data), [this](error_code failure, std::size_t size) {
        if (!failure) write(size);
      });
    }

    void write(std::size_t size) {
      asio::async_write(socket, asio::buffer(data, size), [this](error_code failure, std::size_t) {
        if (!failure) read();
      });
    }

    tcp::socket socket;
    server_buffer data{};
  };

  std::vector<io_thread> threads_;
  std::deque<session> sessions_;
};

class task_server {
 public:
  tine::asio_context& next_context() { return events_; }
  void serve(tcp::socket socket) { sessions_.run(std::bind_front(echo, std::move(socket))); }

 private:
  static void echo(tcp::socket socket) {
    server_buffer data{};
    constexpr auto token = asio::as_tuple(tine::use_task);
    while (true) {
      const auto [failure, size] = socket.async_read_some(asio::buffer(data), token);
      if (failure || std::get<0>(asio::async_write(socket, asio::buffer(data, size), token)))
        return;
    }
  }

  tine::asio_context events_;
  tine::task_group sessions_;
};

/// Each server's sessions end when the clients close, which is before the server is destroyed.
template <class Server, class... Args>
void measure(benchmark::State& state, Args... arguments) {
  allow_enough_descriptors();
  Server server(arguments...);
  asio::io_context io(1);
  tcp::acceptor listener(io, {asio::ip::address_v4::loopback(), 0});
  std::deque<client> clients;
  while (clients.size() < connections) {
    clients.emplace_back(io, listener.local_endpoint(), clients.size());
    tcp::socket accepted =
        listener.accept(asio::any_io_executor(server.next_context().get_executor()));
    accepted.set_option(tcp::no_delay(true));
    server.serve(std::move(accepted));
  }

  const auto all_make_trips = [&](int count) {
    for (client& each : clients) each.make_trips(count);
    io.restart();
    io.run();
  };
  all_make_trips(1);  // every session has started
  while (state.KeepRunning()) all_make_trips(trips_per_connection);
}

}  // namespace

int main(int argc, char** argv) {
  using benchmark::State;
  bench::add_timings(
      "echo_5000",
      {{"tine", [](State& state) { measure<task_server>(state); }},
       {"asio", [](State& state) { measure<callback_server>(state, bench::threads()); }},
       {"asio_1_thread", [](State& state) { measure<callback_server>(state, 1); }}});
  return bench::run(argc, argv);
}
