// The CPU time and the memory of a process together with its children. The
// compiler runs in children, so a process's own figures would miss most of
// both.

#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>
#include <vector>

namespace tosafuzz {

/// The children of all of a process's threads.
std::vector<int> childrenOf(int pid);
/// Its children, their children and so on, parents first.
std::vector<int> descendantsOf(int pid);

/// Of this process, of its children whether they have ended or not, and of the
/// programs that its ProcessRunners and Services ran. It is cheap enough to ask
/// after every case.
double cpuSeconds();

/// Of one process alone; 0 if it is gone.
double ownCpuSeconds(int pid);

/// Of a process's descendants, whether they have ended or not.
double treeCpuSeconds(int pid);

/// Of the children that this process has waited for.
double endedChildrenSeconds();

/// The proportional resident size of a process and its descendants, which
/// counts a page that they share once.
uint64_t memoryBytes(int pid);

/// By the same measure. It is cheap while they are well below the limit.
bool useMoreMemoryThan(llvm::ArrayRef<int> pids, uint64_t bytes);

/// A steady clock.
double wallSeconds();

} // namespace tosafuzz
