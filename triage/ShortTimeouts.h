// Gives up early on small programs, which take milliseconds unless they hang.
// Otherwise each step of the search for a hang's cause would cost a timeout.
// Whatever is found this way is confirmed with the full time.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

class ShortTimeoutCompiler : public Compiler {
public:
  explicit ShortTimeoutCompiler(Compiler &inner) : inner(inner) {}

  Compilation run(const Job &job) override;
  Capabilities capabilities() const override { return inner.capabilities(); }
  void prefetch(llvm::ArrayRef<Job> jobs) override { inner.prefetch(jobs); }
  void restart() override { inner.restart(); }
  std::string id() const override { return inner.id(); }

  /// Whether a job has run out of its shortened time.
  bool gaveUp = false;

private:
  Compiler &inner;
};

} // namespace tosafuzz
