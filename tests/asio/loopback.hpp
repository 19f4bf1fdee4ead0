// An I/O context with threads to run it, and connections on it.

#pragma once

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <thread>
#include <vector>

namespace tine::test {

/// Several threads run it, so that ThreadSanitizer sees whatever relies on there being one.
class running_io : public boost::asio::io_context {
 public:
  running_io() {
    for (int i = 0; i < 3; ++i) threads_.emplace_back([this] { run(); });
  }

  /// What the destructor of an `io_context` does first: it destroys all pending handlers.
  void abandon_handlers() {
    stop();
    threads_.clear();
    shutdown();
  }

 private:
  std::vector<std::jthread> threads_;
  boost::asio::executor_work_guard<executor_type> work_{get_executor()};  // ends before the joins
};

/// Both ends of a TCP connection. Tests wait on `ours`, and work `peer` with blocking calls.
struct connection {
  using tcp = boost::asio::ip::tcp;

  template <class Context>
  explicit connection(Context& context) : ours(context), peer(context) {
    tcp::acceptor listener(context, {boost::asio::ip::address_v4::loopback(), 0});
    peer.connect(listener.local_endpoint());
    listener.accept(ours);
    ours.set_option(tcp::no_delay(true));
    peer.set_option(tcp::no_delay(true));
  }

  void reset_by_peer() {
    peer.set_option(tcp::socket::linger(true, 0));
    peer.close();
  }

  tcp::socket ours;
  tcp::socket peer;
};

}  // namespace tine::test
