#include "support/sandbox/Sandbox.h"

#include "support/Wire.h"
#include "tosa/ir/Program.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>

#include <csignal>
#include <unistd.h>

using namespace tosafuzz;
using End = SandboxReply::End;

[[gnu::noinline]] static void faultyFunction() { raise(SIGSEGV); }

static std::string misbehave(llvm::StringRef request, Breadcrumbs &crumbs) {
  crumbs.enterStage(3, "some-pass");
  crumbs.enterPattern("SomePattern", "tosa.add");
  if (request == "crash")
    faultyFunction();
  if (request == "abort") {
    std::fputs("last words\n", stderr);
    std::abort();
  }
  if (request == "hog")
    return std::string(size_t(1) << 30, 'x');
  for (volatile bool spin = request == "spin"; spin;) {
  }
  return request == "pid" ? std::to_string(getpid()) : request.str();
}

TEST(Sandbox, ReportsWhereACrashHappenedAndGoesOn) {
  Sandbox sandbox(misbehave, {});
  SandboxReply reply = sandbox.call("crash");
  EXPECT_EQ(reply.end, End::Crashed);
  EXPECT_EQ(reply.pass, 3);
  EXPECT_EQ(reply.stage + reply.pattern + reply.op,
            "some-passSomePatterntosa.add");
  EXPECT_TRUE(llvm::is_contained(reply.stack, "faultyFunction"));
  EXPECT_EQ(sandbox.call("abort").bytes, "signal 6 (Aborted): last words");
  EXPECT_EQ(sandbox.call("hello").bytes, "hello");
}

TEST(Sandbox, EndsAHangAndRunawayMemory) {
  Sandbox sandbox(misbehave, {.timeoutSeconds = 0.2, .memoryBytes = 64 << 20});
  EXPECT_EQ(sandbox.call("spin").end, End::Hung);
  EXPECT_EQ(sandbox.call("hog").bytes, "out of memory, past 64 MiB");
  EXPECT_EQ(sandbox.call("hello").end, End::Replied);
}

TEST(Sandbox, AChildKilledFromOutsideIsNoCrash) {
  Sandbox sandbox(misbehave, {});
  ASSERT_EQ(kill(std::stoi(sandbox.call("pid").bytes), SIGKILL), 0);
  EXPECT_EQ(sandbox.call("hello").bytes, "hello");
}

TEST(Sandbox, KeepsAChildForSoManyRequests) {
  Sandbox sandbox(misbehave, {.requestsPerChild = 2});
  std::string first = sandbox.call("pid").bytes;
  EXPECT_EQ(sandbox.call("pid").bytes, first);
  EXPECT_NE(sandbox.call("pid").bytes, first);
}

TEST(Sandbox, ChildrenInheritEachTopicOnceAndNothingOfEachOther) {
  std::string seen;
  Sandbox sandbox(
      [&](llvm::StringRef request, Breadcrumbs &) { return seen += request; },
      {.warmUp = [&](llvm::StringRef topic) { seen += topic; }});
  sandbox.warmUpFor("a");
  EXPECT_EQ(sandbox.call("1").bytes, "a1");
  sandbox.warmUpFor("b");
  sandbox.warmUpFor("a");
  sandbox.restart();
  EXPECT_EQ(sandbox.call("2").bytes, "ab2");
  EXPECT_EQ(seen, "");
}

TEST(Sandbox, ReplacesAForkServerThatWasKilled) {
  pid_t server = 0;
  Sandbox sandbox(
      [&](llvm::StringRef, Breadcrumbs &) { return std::to_string(server); },
      {.onStart = [&] { server = getpid(); }});
  std::string first = sandbox.call("").bytes;
  ASSERT_EQ(kill(std::stoi(first), SIGKILL), 0);
  sandbox.restart();
  SandboxReply second = sandbox.call("");
  EXPECT_EQ(second.end, End::Replied);
  EXPECT_NE(second.bytes, first);
}

TEST(Sandbox, ACrashDuringSetUpIsNoFaultOfTheRequest) {
  Sandbox sandbox(misbehave, {.onStart = [] {
                    std::fputs("no such dialect\n", stderr);
                    std::abort();
                  }});
  SandboxReply reply = sandbox.call("hello");
  EXPECT_EQ(reply.end, End::Failed);
  EXPECT_TRUE(llvm::StringRef(reply.bytes).ends_with("no such dialect"));
}

TEST(Sandbox, CarriesLargeProgramsWhole) {
  std::vector<int64_t> values(100'000);
  values.back() = -7;
  Program program;
  program.body.nodes.push_back(
      makeConstant(program, Tensor::ofInts(Element::I8, {100'000}, values)));
  program.body.nodes[0]
      .attrs.set(Attr::Perms, Shape{1, 0})
      .set(Attr::Name, std::string("v"));
  program.variables.push_back({"v", {Element::F16, {2}}, std::nullopt});
  Sandbox sandbox(misbehave, {});
  EXPECT_EQ(fromWire<Program>(sandbox.call(toWire(program)).bytes), program);
}
