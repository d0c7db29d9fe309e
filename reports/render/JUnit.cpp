#include "reports/render/JUnit.h"

#include "reports/render/Quoting.h"
#include "reports/render/Template.h"
#include "support/Files.h"

#include "llvm/Support/FormatVariadic.h"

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
  auto timeText = [](double seconds) {
    return llvm::formatv("{0:F3}", seconds).str();
  };
  TemplateData cases = TemplateData::array();
  double seconds = 0;
  for (const ReplayResult &result : results) {
    seconds += result.seconds;
    cases.push_back({{"name", fileNameOf(result.folder)},
                     {"time", timeText(result.seconds)},
                     {"element", elementFor(result.result)},
                     {"message", nameOf(result.result).str() + ": " +
                                     oneLine(result.detail)}});
  }
  auto count = [&](llvm::StringRef element) {
    return llvm::count_if(results, [&](const ReplayResult &result) {
      return elementFor(result.result) == element;
    });
  };
  return renderTemplate("junit.xml", {{"compiler", compiler},
                                      {"tests", results.size()},
                                      {"failures", count("failure")},
                                      {"errors", count("error")},
                                      {"skipped", count("skipped")},
                                      {"time", timeText(seconds)},
                                      {"cases", cases}});
}

} // namespace tosafuzz
