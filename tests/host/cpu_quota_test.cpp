// Control groups' CPU quotas, read from made-up /proc and /sys trees.

#include "platform/cpu_quota.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include <tine/tine.hpp>

#include "support/workloads.hpp"

namespace tine::test {
namespace {

class CpuQuota : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) const {
    const std::filesystem::path file = root_ + path;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text;
  }

  /// Mounts version 2 at /cg, showing the group `top`, and puts the process in `group`.
  void join_v2(const std::string& group, const std::string& top = "/") const {
    write("/proc/self/cgroup", "0::" + group + "\n");
    write("/proc/self/mountinfo",
          "21 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
          "30 21 0:26 " +
              top + " /cg rw,nosuid shared:4 master:2 - cgroup2 cgroup2 rw,nsdelegate\n");
  }

  void set_v1_quota(const std::string& directory, const std::string& microseconds) const {
    write(directory + "/cpu.cfs_quota_us", microseconds + "\n");
    write(directory + "/cpu.cfs_period_us", "100000\n");
  }

  [[nodiscard]] std::size_t usable() const { return detail::limit_to_cpu_quota(64, root_); }

 private:
  std::string root_ = testing::TempDir() + "tine-quota-XXXXXX";
};

TEST_F(CpuQuota, half_a_processor_on_a_large_host_gives_one_worker_that_finishes_its_work) {
  join_v2("/");
  write("/cg/cpu.max", "50000 100000\n");
  pool small(usable());
  EXPECT_EQ(small.size(), 1U);
  EXPECT_EQ(small.submit([] { return async(fib, 15).get(); }).get(), 610);
}

TEST_F(CpuQuota, is_rounded_up_and_never_adds_processors) {
  join_v2("/");
  for (const auto& [quota, cpus] : {std::pair{"300000 100000", 3U},
                                    {"300001 100000", 4U},
                                    {"10000 5000", 2U},
                                    {"18446744073709551615 1", 64U}}) {
    write("/cg/cpu.max", quota);
    EXPECT_EQ(usable(), cpus) << quota;
  }
}

TEST_F(CpuQuota, the_tightest_of_nested_groups_counts) {
  join_v2("/a/b:c/d/e");
  write("/cg/a/cpu.max", "800000 100000\n");
  write("/cg/a/b:c/cpu.max", "200000 100000\n");
  write("/cg/a/b:c/d/cpu.max", "max 100000\n");
  write("/cg/a/b:c/d/e/cpu.max", "400000 100000\n");
  write("/cg/a/sibling/cpu.max", "100000 100000\n");
  EXPECT_EQ(usable(), 2U);
}

TEST_F(CpuQuota, a_container_sees_its_own_group_at_the_mount_point) {
  join_v2("/pods/one/app", "/pods/one");
  write("/cg/cpu.max", "600000 100000\n");
  EXPECT_EQ(usable(), 6U);
  write("/cg/app/cpu.max", "500000 100000\n");
  EXPECT_EQ(usable(), 5U);
}

TEST_F(CpuQuota, a_mount_that_shows_other_groups_is_ignored) {
  write("/cg/cpu.max", "100000 100000\n");
  join_v2("/pods/one-more", "/pods/one");
  EXPECT_EQ(usable(), 64U);
  join_v2("/../outside");
  EXPECT_EQ(usable(), 64U);
}

TEST_F(CpuQuota, version_one_is_found_beside_other_controllers_wherever_it_is_mounted) {
  write("/proc/self/cgroup", "3:cpuset:/other\n2:cpuacct,cpu:/job/step\n0::/job\n");
  write("/proc/self/mountinfo",
        "31 21 0:27 / /set rw - cgroup cgroup rw,cpuset\n"
        "32 21 0:28 / /my\\040cpu\\134time rw - cgroup cgroup rw,cpuacct,cpu\n"
        "33 21 0:29 / /unified rw - cgroup2 cgroup2 rw\n");
  set_v1_quota("/set/job", "100000");
  set_v1_quota("/my cpu\\time/other", "100000");
  set_v1_quota("/my cpu\\time/job/step", "-1");
  EXPECT_EQ(usable(), 64U);
  set_v1_quota("/my cpu\\time/job", "250000");
  EXPECT_EQ(usable(), 3U);
}

TEST_F(CpuQuota, missing_and_malformed_files_limit_nothing) {
  EXPECT_EQ(usable(), 64U);
  join_v2("/");
  for (const char* const quota : {"", "100000", "100000 0", "0 100000", "a b"}) {
    write("/cg/cpu.max", quota);
    EXPECT_EQ(usable(), 64U) << quota;
  }
  write("/proc/self/mountinfo", "\n- cgroup2\n1 2 3 \\ \\04 - cgroup2\n");
  write("/proc/self/cgroup", "0\n::\n");
  EXPECT_EQ(usable(), 64U);
}

}  // namespace
}  // namespace tine::test
