// The results of a replay in the form that CI systems display.

#include "reports/render/Quoting.h"
#include "reports/store/Replay.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace tosafuzz {

/// Empty for a result that is a plain success.
static llvm::StringRef elementFor(Replayed result) {
  if (isRegression(result))
    return "failure";
  if (result == Replayed::Unjudged)
    return "error";
  return result == Replayed::StillFails || result == Replayed::OutsideTarget
             ? "skipped"
             : "";
}

std::string toJUnit(llvm::ArrayRef<ReplayResult> results,
                    llvm::StringRef compiler) {
  std::string cases;
  double seconds = 0;
  for (const ReplayResult &result : results) {
    seconds += result.seconds;
    llvm::StringRef element = elementFor(result.result);
    std::string message =
        markupText(nameOf(result.result).str() + ": " + oneLine(result.detail));
    cases += llvm::formatv(
        R"(    <testcase classname="tosafuzz.replay" name="{0}" time="{1:F3}">)",
        markupText(llvm::sys::path::filename(result.folder)), result.seconds);
    if (element.empty())
      cases += "<system-out>" + message + "</system-out>";
    else
      cases += llvm::formatv(R"(<{0} message="{1}"/>)", element, message);
    cases += "</testcase>\n";
  }
  auto count = [&](llvm::StringRef element) {
    return llvm::count_if(results, [&](const ReplayResult &result) {
      return elementFor(result.result) == element;
    });
  };
  return llvm::formatv(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="tosafuzz replay on {0}" tests="{1}" failures="{2}" errors="{3}" skipped="{4}" time="{5:F3}">
{6}  </testsuite>
</testsuites>
)",
                       markupText(compiler), results.size(), count("failure"),
                       count("error"), count("skipped"), seconds, cases);
}

} // namespace tosafuzz
