#pragma once

// All of tine but its adapters.

// IWYU pragma: begin_exports
#include "tine/algorithms/parallel_for.hpp"
#include "tine/algorithms/parallel_reduce.hpp"
#include "tine/error.hpp"
#include "tine/fork_join/join.hpp"
#include "tine/fork_join/task_group.hpp"
#include "tine/service/pool.hpp"
#include "tine/service/prometheus.hpp"
#include "tine/service/task_local.hpp"
#include "tine/service/trace.hpp"
#include "tine/service/work_span.hpp"
#include "tine/waiting/actor.hpp"
#include "tine/waiting/barrier.hpp"
#include "tine/waiting/blocking.hpp"
#include "tine/waiting/call_once.hpp"
#include "tine/waiting/cancellation.hpp"
#include "tine/waiting/channel.hpp"
#include "tine/waiting/condition_variable.hpp"
#include "tine/waiting/coroutine.hpp"
#include "tine/waiting/future.hpp"
#include "tine/waiting/latch.hpp"
#include "tine/waiting/mutex.hpp"
#include "tine/waiting/promise.hpp"
#include "tine/waiting/select.hpp"
#include "tine/waiting/semaphore.hpp"
#include "tine/waiting/shared_future.hpp"
#include "tine/waiting/shared_mutex.hpp"
#include "tine/waiting/this_task.hpp"
#include "tine/waiting/when.hpp"
// IWYU pragma: end_exports
