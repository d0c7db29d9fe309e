// The text of repro.sh. Whatever varies enters as the quoted value of a shell
// variable, and never as code.

#pragma once

#include "reports/repro/Reproducer.h"

namespace tosafuzz {

/// From every field of `reproducer` but Reproducer::script.
std::string reproScript(const Finding &finding, const Reproducer &reproducer,
                        const CompilerOptions &options);

/// The mlir-opt that stands for the compiler.
std::string stockOptOf(const CompilerOptions &options);

} // namespace tosafuzz
