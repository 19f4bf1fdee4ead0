#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/defer.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <chrono>
#include <cstddef>
#include <latch>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <tine/asio.hpp>
#include <tine/tine.hpp>

#include "asio/loopback.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/seed.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

void send(tcp::socket& socket, std::string_view text) { asio::write(socket, asio::buffer(text)); }

template <class Token = use_task_t>
auto read_into(std::string& text, tcp::socket& socket, Token token = {}) {
  return asio::async_read(socket, asio::buffer(text), token);
}

template <class Token = use_task_t>
std::string receive(tcp::socket& socket, std::size_t size, const Token& token = {}) {
  std::string text(size, '\0');
  read_into(text, socket, token);
  return text;
}

template <class Function>
error_code thrown_code(Function function) {
  try {
    function();
  } catch (const boost::system::system_error& thrown) {
    return thrown.code();
  }
  return {};
}

/// Waits for the operation that `start` makes of the handler.
template <class Signature = void(), class Start, class Token = use_task_t>
auto await(Start start, Token token = {}) {
  return asio::async_initiate<Token, Signature>(std::move(start), token);
}

/// Submits `function` to an idle pool of one worker, and returns once it has suspended.
template <class Function>
auto start_waiting(pool& one_worker, Function function) {
  auto result = one_worker.submit(std::move(function));
  one_worker.submit([] {}).get();
  return result;
}

TINE_POOL_SUITE_AT(use_task_test, 1, 2, 8);

TEST_P(use_task_test, many_more_connections_than_workers_make_progress_together) {
  constexpr int clients = 40;
  running_io io;
  tcp::acceptor listener(io, {asio::ip::address_v4::loopback(), 0});
  const tcp::endpoint address = listener.local_endpoint();
  task_group group(pool());
  for (int i = 0; i < clients; ++i) {
    group.run([&, name = std::to_string(100 + i)] {
      tcp::socket socket(io);
      socket.async_connect(address, use_task);
      EXPECT_EQ(asio::async_write(socket, asio::buffer(name), use_task), 3U);
      EXPECT_EQ(receive(socket, 3), name);
    });
  }
  group.run([&] {
    std::vector<tcp::socket> accepted;  // none is answered until all are waiting
    while (accepted.size() < clients) accepted.push_back(listener.async_accept(use_task));
    for (tcp::socket& socket : accepted) send(socket, receive(socket, 3));
  });
  EXPECT_EQ(group.wait(), group_status::completed);
}

TEST_P(use_task_test, an_early_close_and_a_reset_are_thrown) {
  running_io io;
  connection closed(io);
  connection reset(io);
  auto eof = pool().submit([&] { return thrown_code([&] { receive(closed.ours, 9); }); });
  auto broken = pool().submit([&] { return thrown_code([&] { receive(reset.ours, 9); }); });
  send(closed.peer, "abc");
  closed.peer.close();
  reset.reset_by_peer();
  EXPECT_EQ(eof.get(), asio::error::eof);
  EXPECT_EQ(broken.get(), asio::error::connection_reset);
}

TEST_P(use_task_test, as_tuple_and_redirect_error_give_the_error_with_the_count) {
  running_io io;
  const auto read_cut_short = [&](auto token) {
    connection link(io);
    send(link.peer, "abc");
    link.peer.close();
    std::string text(9, '\0');
    return on_worker([&] { return read_into(text, link.ours, token); });
  };
  EXPECT_THAT(read_cut_short(asio::as_tuple(use_task)), testing::FieldsAre(asio::error::eof, 3U));
  error_code failure;
  EXPECT_EQ(read_cut_short(asio::redirect_error(use_task, failure)), 3U);
  EXPECT_EQ(failure, asio::error::eof);
}

TEST_P(use_task_test, a_stalled_peer_times_out_and_the_socket_still_works) {
  running_io io;
  connection link(io);
  const auto stalls_then_reads = [&](auto token) {
    EXPECT_THROW(with_timeout(2ms, [&] { receive(link.ours, 2, token); }), timed_out);
    send(link.peer, "ok");
    EXPECT_EQ(receive(link.ours, 2, token), "ok");
  };
  stalls_then_reads(use_task);  // on an ordinary thread
  on_worker([&] {
    stalls_then_reads(use_task);
    stalls_then_reads(asio::bind_executor(asio::make_strand(io), use_task));
  });
}

TEST_P(use_task_test, a_cancelled_write_says_how_much_it_sent) {
  running_io io;
  connection link(io);
  link.ours.set_option(tcp::socket::send_buffer_size(4096));
  const std::string text(std::size_t{8} << 20U, 'x');
  auto sending = pool().submit([&] {
    const auto [failure, sent] =
        asio::async_write(link.ours, asio::buffer(text), asio::as_tuple(use_task));
    EXPECT_EQ(failure, asio::error::operation_aborted);
    link.ours.close();
    return sent;
  });
  link.peer.wait(tcp::socket::wait_read);
  sending.cancel();
  const std::size_t sent = sending.get();
  std::string arrived(text.size(), '\0');
  error_code end;
  EXPECT_EQ(asio::read(link.peer, asio::buffer(arrived), end), sent);
  EXPECT_GT(sent, 0U);
}

TEST_P(use_task_test, cancelling_a_group_ends_reads_accepts_and_timers) {
  running_io io;
  connection link(io);
  tcp::acceptor listener(io, {asio::ip::address_v4::loopback(), 0});
  asio::steady_timer timer(io, 1h);
  std::latch started(3);
  task_group group(pool());
  const auto run = [&](auto wait) {
    group.run([&, wait] {
      started.count_down();
      EXPECT_THROW(wait(), cancelled);
    });
  };
  run([&] { receive(link.ours, 1); });
  run([&] { listener.async_accept(use_task); });
  run([&] { timer.async_wait(use_task); });
  started.wait();
  group.cancel();
  EXPECT_EQ(group.wait(), group_status::cancelled);
}

TEST_P(use_task_test, no_byte_is_lost_when_timeouts_race_composed_reads) {
  running_io io;
  connection link(io);
  std::mt19937_64 random(announce_seed());
  std::string sent(3000, '\0');
  for (char& byte : sent) byte = static_cast<char>(random());
  auto reading = pool().submit([&] {
    const auto on_strand = asio::bind_executor(asio::make_strand(io), use_task);
    std::string all;
    while (all.size() < sent.size()) {
      std::string part(std::min<std::size_t>(8, sent.size() - all.size()), '\0');
      const auto read = [&] {
        return random() % 2 == 0 ? read_into(part, link.ours, asio::as_tuple(use_task))
                                 : read_into(part, link.ours, asio::as_tuple(on_strand));
      };
      try {
        all.append(part, 0, std::get<1>(with_timeout(1us * (random() % 100), read)));
      } catch (const timed_out&) {
        continue;  // the read never started
      }
    }
    return all;
  });
  for (const char& byte : sent) send(link.peer, {&byte, 1});
  EXPECT_EQ(reading.get(), sent);
}

TEST_P(use_task_test, beast_reads_a_request_and_can_be_cancelled_midway) {
  running_io io;
  connection link(io);
  beast::tcp_stream stream(std::move(link.ours));
  stream.expires_after(1h);  // each read leaves the handler of a cancelled timer behind
  beast::flat_buffer buffer;
  const auto read_body = [&] {
    beast::http::request<beast::http::string_body> request;
    beast::http::async_read(stream, buffer, request, use_task);
    return request.body();
  };
  auto body = pool().submit(read_body);
  send(link.peer, "PUT / HTTP/1.1\r\nContent-Length: 5\r\n\r\nhe");
  send(link.peer, "lloPUT / HT");
  EXPECT_EQ(body.get(), "hello");
  EXPECT_THROW(on_worker([&] { with_timeout(2ms, read_body); }), timed_out);
}

TEST(use_task, an_operation_may_complete_at_once_with_move_only_results) {
  const auto [number, text] = await<void(error_code, std::unique_ptr<int>, const std::string&)>(
      [](auto handler) { handler({}, std::make_unique<int>(7), "seven"); });
  EXPECT_EQ(*number, 7);
  EXPECT_EQ(text, "seven");
}

TEST(use_task, a_leading_exception_is_rethrown) {
  const auto fail = [](auto handler) { handler(std::make_exception_ptr(test_error(3)), 0); };
  EXPECT_EQ(thrown_id([&] { await<void(std::exception_ptr, int)>(fail); }), 3);
}

TEST(use_task, an_initiation_that_throws_reaches_the_caller) {
  running_io io;
  const auto fail = [](auto /*handler*/) { throw test_error(1); };
  EXPECT_EQ(thrown_id([&] { await(fail); }), 1);
  EXPECT_EQ(thrown_id([&] { await(fail, asio::bind_executor(asio::make_strand(io), use_task)); }),
            1);
}

TEST(use_task, an_initiation_that_throws_after_starting_has_its_operation_cancelled_first) {
  running_io io;
  asio::steady_timer timer(io, 1h);
  const auto start_and_fail = [&](auto handler) {
    timer.async_wait(std::move(handler));
    throw test_error(2);
  };
  EXPECT_EQ(thrown_id([&] { await<void(error_code)>(start_and_fail); }), 2);
  EXPECT_EQ(timer.cancel(), 0U);
}

TEST(use_task, nothing_starts_inside_a_cancelled_scope) {
  std::stop_source stop;
  stop.request_stop();
  const auto start = [](auto /*handler*/) { ADD_FAILURE(); };
  EXPECT_THROW(with_stop_token(stop.get_token(), [&] { await(start); }), cancelled);
}

TEST(use_task, an_operation_that_ignores_cancellation_is_awaited_and_its_result_kept) {
  std::stop_source stop;
  event asked;
  std::jthread completer;
  const auto start = [&](auto handler) {
    handler.get_cancellation_slot().assign([&](asio::cancellation_type type) {
      EXPECT_EQ(type, asio::cancellation_type::terminal);
      asked.set();
    });
    completer = std::jthread([&, finish = std::move(handler)]() mutable {
      asked.wait();
      finish(5);
    });
    stop.request_stop();
  };
  EXPECT_EQ(with_stop_token(stop.get_token(), [&] { return await<void(int)>(start); }), 5);
}

TEST(use_task, a_cancellation_between_two_steps_reaches_the_second) {
  running_io io;
  asio::steady_timer timer(io, 1h);
  std::stop_source stop;
  const auto start = [&](auto handler) {
    stop.request_stop();
    const auto executor = handler.get_executor();
    asio::post(executor,
               [&, rest = std::move(handler)]() mutable { timer.async_wait(std::move(rest)); });
  };
  EXPECT_THROW(with_stop_token(stop.get_token(), [&] { await<void(error_code)>(start); }),
               cancelled);
}

TEST(use_task, an_abort_that_is_not_ours_is_an_ordinary_error) {
  running_io io;
  asio::steady_timer timer(io, 1h);
  pool one(1);
  auto waiting =
      start_waiting(one, [&] { return thrown_code([&] { timer.async_wait(use_task); }); });
  one.post([&] { timer.cancel(); });
  EXPECT_EQ(waiting.get(), asio::error::operation_aborted);
}

TEST(use_task, work_that_an_operation_leaves_behind_still_runs) {
  std::optional<detail::step_executor> executor;
  await([&](auto handler) {
    executor = handler.get_executor();
    handler();
  });
  std::latch ran(2);
  asio::dispatch(*executor, [&] { ran.count_down(); });
  asio::post(*executor, [&] { ran.count_down(); });
  ran.wait();
}

TEST(use_task, a_handler_that_is_destroyed_uncalled_gives_an_error) {
  const auto is_abandoned = testing::ThrowsMessage<error>(testing::HasSubstr("without calling"));
  pool one(1);

  auto never_run = std::make_unique<asio::io_context>();
  auto posted = start_waiting(one, [&] { asio::post(*never_run, use_task); });
  never_run.reset();
  EXPECT_THAT([&] { posted.get(); }, is_abandoned);

  running_io io;
  connection link(io);
  auto reading = start_waiting(one, [&] { receive(link.ours, 1); });
  io.abandon_handlers();
  EXPECT_THAT([&] { reading.get(); }, is_abandoned);
}

TINE_POOL_SUITE_AT(asio_context_test, 1, 2, 8);

TEST_P(asio_context_test, handlers_run_in_the_pool_before_the_context_ends) {
  std::atomic<int> ran = 0;
  const auto handler = [&, leak_check = tracked()] {
    this_task::yield();
    if (&current_pool() == &pool()) ++ran;
  };
  {
    asio::io_context io;
    asio_context context(pool());
    asio::post(context, handler);
    asio::dispatch(context, handler);
    asio::defer(context, [&] { asio::post(context, handler); });
    asio::post(asio::any_io_executor(context.get_executor()), handler);
    asio::post(io, asio::bind_executor(context, handler));
    io.run();
  }
  EXPECT_EQ(ran, 5);
}

TEST_P(asio_context_test, sockets_and_timers_need_no_io_context) {
  asio_context context(pool());
  connection link(context);
  auto text = pool().submit([&] { return receive(link.ours, 2); });
  asio::steady_timer timer(context, 1ms);
  timer.async_wait([&](error_code /*failure*/) { send(link.peer, "hi"); });
  EXPECT_EQ(text.get(), "hi");
  pool().wait_idle();
}

TEST_P(asio_context_test, pending_handlers_are_destroyed_with_the_context) {
  asio_context context(pool());
  const auto timer = std::make_shared<asio::steady_timer>(context, 1h);
  timer->async_wait([timer, leak_check = tracked()](error_code /*failure*/) { ADD_FAILURE(); });
}

TEST_P(asio_context_test, strands_keep_order_and_exclusion_while_their_handlers_wait) {
  struct guarded {
    asio::strand<asio_context::executor_type> strand;
    int next = 0;
  };
  constexpr int rounds = 50;
  asio_context context(pool());
  std::vector<guarded> all;
  while (all.size() < 6) all.push_back({asio::make_strand(context)});
  std::mt19937_64 random(announce_seed());
  for (int round = 0; round < rounds; ++round) {
    for (guarded& own : all) {
      asio::post(own.strand, [&, round, waits = random() % 4] {
        for (auto left = waits; left > 0; --left) this_task::yield();
        for (const guarded& any : all) EXPECT_EQ(any.strand.running_in_this_thread(), &any == &own);
        EXPECT_EQ(own.next++, round);
      });
    }
  }
  pool().wait_idle();
  for (const guarded& own : all) EXPECT_EQ(own.next, rounds);
}

TEST_P(asio_context_test, a_long_message_passes_both_ways_whole) {
  asio_context context(pool());
  connection link(context);
  std::mt19937_64 random(announce_seed());
  std::string sent(200'000, '\0');
  for (char& byte : sent) byte = static_cast<char>(random());
  const auto in_small_steps = [](error_code failure, std::size_t) { return failure ? 0UL : 500UL; };
  auto echo = pool().submit([&] {
    const std::string text = receive(link.peer, sent.size());
    asio::async_write(link.peer, asio::buffer(text), in_small_steps, use_task);
  });
  asio::async_write(link.ours, asio::buffer(sent), in_small_steps, use_task);
  EXPECT_TRUE(receive(link.ours, sent.size()) == sent);
  echo.get();
}

TEST(asio_context, an_operation_that_ends_at_once_does_not_suspend_its_task) {
  pool one(1);
  asio_context context(one);
  connection link(context);
  std::string order;
  one.post([&] {
    one.post([&] { order += "other"; });
    for (int i = 0; i < 10; ++i) asio::async_write(link.ours, asio::buffer("!"), use_task);
    order += "writer ";
  });
  one.wait_idle();
  EXPECT_EQ(order, "writer other");
}

TEST(asio_context, a_task_whose_socket_is_always_ready_starves_no_other) {
  pool one(1);
  asio_context context(one);
  connection link(context);
  bool other_ran = false;
  one.post([&] {
    one.post([&] { other_ran = true; });
    while (!other_ran) link.ours.async_write_some(asio::const_buffer(), use_task);
  });
  one.wait_idle();
  EXPECT_TRUE(other_ran);
}

/// A handler whose operation stays with the task, if that starts it inside one of its own.
struct continuing_handler {
  friend bool asio_handler_is_continuation(continuing_handler* /*self*/) { return true; }
  void operator()(error_code /*failure*/, std::size_t size) { sent.set_value(size); }

  promise<std::size_t> sent;
};

TEST(asio_context, an_initiation_may_wait_for_operations_of_its_own_and_keeps_its_strand) {
  pool one(1);
  asio_context context(one);
  connection link(context);
  const auto strand = asio::make_strand(context);
  bool in_strand = false;
  const auto start = [&](auto handler) {
    continuing_handler inner;
    future<std::size_t> sent = inner.sent.get_future();
    link.ours.async_write_some(asio::buffer("a", 1), std::move(inner));
    one.post([&] { EXPECT_FALSE(strand.running_in_this_thread()); });
    EXPECT_EQ(sent.get(), 1U);
    EXPECT_EQ(strand.running_in_this_thread(), in_strand);
    link.ours.async_write_some(asio::buffer("b", 1), use_task);
    link.ours.async_write_some(asio::buffer("c", 1), std::move(handler));
  };
  const auto send = [&] { await<void(error_code, std::size_t)>(start); };
  one.submit(send).get();
  in_strand = true;
  asio::post(strand, send);
  one.wait_idle();
  EXPECT_EQ(receive(link.peer, 6), "abcabc");
}

TEST(asio_context, an_operation_that_ends_at_once_does_not_interrupt_a_handler_on_its_strand) {
  pool one(1);
  asio_context context(one);
  connection link(context);
  const auto strand = asio::make_strand(context);
  // `bind_executor` would hide that it is a continuation.
  struct handler_in_strand : continuing_handler {
    using executor_type = asio::strand<asio_context::executor_type>;
    executor_type get_executor() const { return home; }

    executor_type home;
  };
  handler_in_strand inner{{}, strand};
  future<std::size_t> sent = inner.sent.get_future();
  const auto start = [&](auto handler) {
    link.ours.async_write_some(asio::buffer("a", 1), std::move(inner));
    link.ours.async_write_some(asio::buffer("b", 1), std::move(handler));
  };
  asio::post(strand, [&] {
    await<void(error_code, std::size_t)>(start);
    EXPECT_FALSE(sent.is_ready());
  });
  one.wait_idle();
  EXPECT_EQ(sent.get(), 1U);
}

TEST(asio_context, a_task_cannot_enter_a_strand_whose_handler_waits_on_its_thread) {
  pool one(1);
  asio_context context(one);
  const auto strand = asio::make_strand(context);
  std::string order;
  promise<void> intruded;
  asio::post(strand, [&, resumption = intruded.get_future()]() mutable {
    one.post([&] {
      EXPECT_FALSE(strand.running_in_this_thread());
      asio::dispatch(strand, [&] { order += "intruder"; });
      intruded.set_value();
    });
    resumption.get();
    asio::dispatch(strand, [&] { order += "nested "; });
    order += "owner ";
  });
  one.wait_idle();
  EXPECT_EQ(order, "nested owner intruder");
}

TEST(asio_context, a_task_that_get_runs_in_place_is_outside_the_strand) {
  pool one(1);
  asio_context context(one);
  const auto strand = asio::make_strand(context);
  asio::post(strand, [&] {
    EXPECT_FALSE(async([&] { return strand.running_in_this_thread(); }).get());
    EXPECT_TRUE(strand.running_in_this_thread());
  });
  one.wait_idle();
}

TEST(asio_context, an_exception_goes_to_on_error_and_the_strand_goes_on) {
  std::vector<int> seen;
  const auto record = [&](const std::exception_ptr& failure) {
    seen.push_back(thrown_id([&] { std::rethrow_exception(failure); }));
  };
  pool one({.workers = 1, .on_error = record});
  asio_context context(one);
  const auto strand = asio::make_strand(context);
  asio::post(strand, [] { throw test_error(1); });
  asio::post(strand, [] { throw test_error(2); });
  one.wait_idle();
  EXPECT_THAT(seen, testing::ElementsAre(1, 2));
}

TEST(asio_context, a_pool_that_has_shut_down_rejects_handlers) {
  pool one(1);
  asio_context context(one);
  one.shutdown();
  EXPECT_THROW(asio::post(context, [] {}), rejected);
}

}  // namespace
}  // namespace tine::test
