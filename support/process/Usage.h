// The CPU time and the memory of a process together with its children. The
// compiler runs in children, so a process's own figures would miss most of
// both.

#pragma once

#include <cstdint>

namespace tosafuzz {

/// Of this process, and of its children whether they have ended or not. It is
/// cheap enough to ask after every case.
double cpuSeconds();

/// Of one process alone; 0 if it is gone.
double ownCpuSeconds(int pid);

/// The proportional resident size of a process and its children, which counts a
/// page that they share once.
uint64_t memoryBytes(int pid);

/// A steady clock.
double wallSeconds();

} // namespace tosafuzz
