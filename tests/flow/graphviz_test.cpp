#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#include "support/tracked.hpp"

namespace tine::test {
namespace {

/// What Graphviz makes of `graph`, with its warnings.
std::string drawn_as_svg(const task_graph& graph) {
  const auto path = std::filesystem::temp_directory_path() / ("tine-" + std::to_string(getpid()));
  std::ofstream(path) << to_graphviz(graph);
  const std::string command = "'" TINE_DOT_PROGRAM "' -Tsvg '" + path.string() + "' 2>&1";
  std::FILE* const output = popen(command.c_str(), "r");
  std::string svg;
  for (int c = std::fgetc(output); c != EOF; c = std::fgetc(output)) svg += static_cast<char>(c);
  EXPECT_EQ(pclose(output), 0) << svg;
  std::filesystem::remove(path);
  return svg;
}

/// The content of each `<text>` element.
std::vector<std::string> lines_of_text(const std::string& svg) {
  std::vector<std::string> lines;
  for (auto at = svg.find("<text"); at != std::string::npos; at = svg.find("<text", at)) {
    at = svg.find('>', at) + 1;
    lines.push_back(svg.substr(at, svg.find("</text>", at) - at));
  }
  return lines;
}

TEST(Graphviz, shows_tasks_dependencies_and_statuses) {
  task_graph graph;
  const auto load = graph.add("load", [] {});
  const auto parse = graph.add("parse", [] { throw test_error(); }, {load});
  graph.add("save", [] {}, {load, parse});
  EXPECT_THROW(tine::pool(1).run([&] { graph.run(); }), test_error);
  graph.add("load", [] {});
  EXPECT_EQ(to_graphviz(graph), R"(digraph tasks {
  node [shape=box];
  t0 [label="load", style=filled, fillcolor=palegreen];
  t1 [label="parse", style=filled, fillcolor=salmon];
  t2 [label="save", style=dashed];
  t3 [label="load"];
  t0 -> t1;
  t0 -> t2;
  t1 -> t2;
}
)");
  EXPECT_THAT(lines_of_text(drawn_as_svg(graph)),
              testing::UnorderedElementsAre("load", "parse", "save", "load"));
}

TEST(Graphviz, draws_any_name_as_text) {
  using namespace std::string_literals;
  task_graph graph;
  std::string many_lines;
  for (int i = 0; i < 300; ++i) many_lines += std::string(99, 'x') + '\n';
  for (const std::string& name : {R"(a"]; b [label="c)"s, R"(\N \l ends in \)"s, "<b>&lt;</b>"s,
                                  "two\nlines"s, "nul\0bad\xFF"s, "größe"s, ""s, many_lines}) {
    graph.add(name, [] {});
  }
  const std::string svg = drawn_as_svg(graph);
  EXPECT_THAT(svg, testing::Not(testing::HasSubstr("Warning")));
  std::vector<std::string> lines = lines_of_text(svg);
  EXPECT_EQ(std::erase(lines, std::string(99, 'x')), 300U);
  EXPECT_EQ(lines, (std::vector<std::string>{"a&quot;]; b [label=&quot;c", R"(\N \l ends in \)",
                                             "&lt;b&gt;&amp;lt;&lt;/b&gt;", "two", "lines",
                                             "nul\uFFFDbad\uFFFD", "größe"}));
}

}  // namespace
}  // namespace tine::test
