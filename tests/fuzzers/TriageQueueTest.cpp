#include "fuzzers/worker/TriageQueue.h"

#include <gtest/gtest.h>

using namespace tosafuzz;
using Sighting = TriageQueue::Sighting;

TEST(TriageQueue, SamplesOfARepeatThinOut) {
  TriageQueue queue({});
  EXPECT_EQ(queue.see(7, 1), Sighting::New);
  queue.memory.learn(7, 1, {"a"});
  std::vector<int> sampled;
  for (int count = 2; count <= 2000; ++count)
    if (queue.see(7, 1) != Sighting::Repeat)
      sampled.push_back(count);
  EXPECT_EQ(sampled, (std::vector{4, 16, 64, 256, 1024}));
}

TEST(TriageQueue, KeysOfEarlierRunsAndOfOtherWorkersAreNotNew) {
  TriageMemory memory;
  memory.learn(1, 1, {"a"});
  TriageQueue queue(memory);
  queue.claim(2);
  EXPECT_EQ(queue.see(1, 1), Sighting::Repeat);
  EXPECT_EQ(queue.see(2, 1), Sighting::Repeat);
  EXPECT_EQ(queue.see(3, 1), Sighting::New);
}

TEST(TriageQueue, TheLeastWornGroupGoesFirst) {
  TriageQueue queue({});
  for (uint64_t key = 100; key < 105; ++key)
    queue.memory.learn(key, /*group=*/1, {"a"});
  queue.memory.learn(200, /*group=*/2, {"b"});
  queue.add({.key = 1, .group = 1});
  queue.add({.key = 2, .group = 2});
  queue.add({.key = 3, .group = 3});
  queue.add({.key = 4, .group = 1, .urgent = true});
  for (uint64_t key : {4, 3, 2, 1})
    EXPECT_EQ(queue.takeNew()->key, key);
  EXPECT_FALSE(queue.takeNew());
}

TEST(TriageQueue, KeepsToItsShareAndLosesNoKey) {
  TriageQueue queue({});
  double clock = 0;
  double lateTriage = 0;
  uint64_t added = 0;
  uint64_t taken = 0;
  auto spend = [&](double seconds) {
    clock += seconds;
    lateTriage += clock > TriageQueue::kOpeningSeconds ? seconds : 0;
    return seconds;
  };
  while (clock < 600) {
    queue.earn(0.5);
    clock += 0.5;
    queue.chargeBucketing(spend(0.02));
    queue.add({.key = ++added, .group = added % 10});
    if (queue.takeIfAffordable()) {
      ++taken;
      queue.chargeTriage(spend(1));
    }
  }
  EXPECT_LT(lateTriage / 480, 0.15);
  EXPECT_GT(lateTriage / 480, 0.10);
  while (queue.takeNew())
    ++taken;
  EXPECT_EQ(taken, added);
}

TEST(TriageQueue, OnlyUnexploredGroupsGetTheOpeningShare) {
  auto triageSeconds = [](bool newGroups) {
    TriageQueue queue({});
    double spent = 0;
    for (uint64_t key = 0; key < 500; ++key) {
      queue.earn(0.1);
      queue.add({.key = key, .group = newGroups ? key : 0});
      if (std::optional<WaitingFailure> taken = queue.takeIfAffordable()) {
        queue.memory.learn(taken->key, taken->group, {"a"});
        queue.chargeTriage(0.1);
        spent += 0.1;
      }
    }
    return spent;
  };
  EXPECT_GT(triageSeconds(/*newGroups=*/true), 45);
  EXPECT_LT(triageSeconds(/*newGroups=*/false), 10);
}

TEST(TriageQueue, AWeightPutsAGroupAhead) {
  TriageQueue queue({});
  queue.add({.key = 1, .group = 1});
  queue.add({.key = 2, .group = 2, .weight = 3});
  EXPECT_EQ(queue.takeNew()->key, 2U);
}

TEST(TriageMemory, AKeyKeepsItsSignatureWhenASampleShowsASecondBug) {
  TriageMemory memory;
  EXPECT_EQ(memory.learn(1, 1, {}), 0U);
  EXPECT_EQ(memory.learn(1, 1, {"a"}), 1U);
  EXPECT_EQ(memory.learn(1, 1, {"b", "a"}), 1U);
  EXPECT_EQ(memory.signatureOfKey[1], "a");
}
