// A compiler that stands in front of another, to change one thing about it.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

class ForwardingCompiler : public Compiler {
public:
  explicit ForwardingCompiler(Compiler &inner) : inner(inner) {}
  explicit ForwardingCompiler(std::unique_ptr<Compiler> given)
      : inner(*given), owned(std::move(given)) {}

  Capabilities capabilities() const override { return inner.capabilities(); }
  const PassSet &passes() const override { return inner.passes(); }
  void prefetch(llvm::ArrayRef<Job> jobs) override { inner.prefetch(jobs); }
  void restart() override { inner.restart(); }
  std::string id() const override { return inner.id(); }

protected:
  Compiler &inner;

private:
  std::unique_ptr<Compiler> owned;
};

} // namespace tosafuzz
