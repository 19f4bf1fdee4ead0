#include "http_service/server.hpp"

#include <sys/resource.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <stop_token>
#include <system_error>
#include <utility>

#include <tine/asio.hpp>
#include <tine/tine.hpp>

#include "http_service/connection.hpp"

namespace http_service {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using seconds = std::chrono::duration<double>;

/// Each queued request has a socket, and the usual soft limit is 1,024 descriptors.
void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

tcp::acceptor listen_on(tine::asio_context& io, const server_options& options) {
  boost::system::error_code invalid;
  const asio::ip::address address = asio::ip::make_address(options.address, invalid);
  if (invalid) {
    throw std::invalid_argument("--address must be an IP address, but is '" + options.address +
                                "'");
  }
  try {
    return {io, {address, static_cast<std::uint16_t>(options.port)}};
  } catch (const boost::system::system_error& failure) {
    throw std::system_error(failure.code(), "cannot listen on " + options.address + " port " +
                                                std::to_string(options.port));
  }
}

class server {
 public:
  server(const server_options& options, const handler& answer)
      : listener_(listen_on(io_, options)),
        grace_(options.grace),
        rules_{answer, seconds(options.client_timeout), options.log, draining_.get_token(),
               overdue_.get_token()},
        free_places_(options.connections) {}

  void run() {
    asio::signal_set signals(io_, SIGINT, SIGTERM);
    std::cout << "listening on " << listener_.local_endpoint() << '\n' << std::flush;

    tine::task_group accepting;
    accepting.run([this] { accept_clients(); });
    accepting.run([&] {
      signals.async_wait(tine::use_task);
      accepting.cancel();
    });
    accepting.wait();
    drain();
    std::cout << "stopped\n";
  }

 private:
  void accept_clients() {
    while (true) {
      free_places_.acquire();
      try {
        start(listener_.async_accept(tine::use_task));
      } catch (const boost::system::system_error& failure) {
        // Most likely out of file descriptors, until a client leaves.
        std::cerr << "cannot accept a client: " + failure.code().message() + '\n';
        free_places_.release();
        tine::this_task::sleep_for(std::chrono::milliseconds(100));
      }
    }
  }

  /// The connection follows the scope of its group, not of the caller, so it outlives `accepting`.
  void start(tcp::socket client) {
    clients_.run([this, client = std::move(client)]() mutable {
      serve_connection(std::move(client), rules_);
      free_places_.release();
    });
  }

  void drain() {
    draining_.request_stop();
    accept_backlog();
    listener_.close();
    std::cout << "draining\n" << std::flush;

    tine::task_group alarm;
    alarm.run([this] {
      tine::this_task::sleep_for(grace_);
      overdue_.request_stop();
    });
    clients_.wait();
    alarm.cancel();
    alarm.wait();
  }

  /// Clients that the kernel has connected may have sent requests, which closing would reset.
  void accept_backlog() {
    listener_.non_blocking(true);
    for (int i = 0; i < tcp::acceptor::max_listen_connections; ++i) {
      boost::system::error_code none_left;
      tcp::socket client = listener_.accept(none_left);
      if (none_left) return;
      start(std::move(client));
    }
  }

  tine::asio_context io_;
  tcp::acceptor listener_;
  seconds grace_;
  std::stop_source draining_;
  std::stop_source overdue_;
  connection_rules rules_;
  tine::counting_semaphore<> free_places_;
  tine::task_group clients_;  // last, since its children use the rest
};

}  // namespace

void run_server(const server_options& options, const handler& answer) {
  raise_descriptor_limit();
  server(options, answer).run();
}

}  // namespace http_service
