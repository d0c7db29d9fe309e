#include "reports/render/JUnit.h"

#include "reports/render/Template.h"
#include "support/Files.h"
#include "support/Quoting.h"

#include "llvm/Support/FormatVariadic.h"

namespace tosafuzz {

/// Empty for a result that is a plain success.
static llvm::StringRef elementFor(Replayed result) {
  if (isRegression(result))
    return "failure";
  if (result == Replayed::Unjudged)
    return "error";
  return result == Replayed::StillFails || isPassedOver(result) ? "skipped"
                                                                : "";
}

std::string toJUnit(llvm::StringRef command, llvm::StringRef subject,
                    llvm::ArrayRef<TestResult> results) {
  auto timeText = [](double seconds) {
    return llvm::formatv("{0:F3}", seconds).str();
  };
  TemplateData cases = TemplateData::array();
  double seconds = 0;
  for (const TestResult &result : results) {
    seconds += result.seconds;
    cases.push_back({{"name", result.name},
                     {"time", timeText(result.seconds)},
                     {"element", result.element},
                     {"message", oneLine(result.message)}});
  }
  auto count = [&](const std::string &element) {
    return std::ranges::count(results, element, &TestResult::element);
  };
  return renderTemplate("junit.xml", {{"command", command},
                                      {"subject", subject},
                                      {"tests", results.size()},
                                      {"failures", count("failure")},
                                      {"errors", count("error")},
                                      {"skipped", count("skipped")},
                                      {"time", timeText(seconds)},
                                      {"cases", cases}});
}

std::string toJUnit(llvm::ArrayRef<ReplayResult> results,
                    llvm::StringRef compiler) {
  std::vector<TestResult> tests;
  for (const ReplayResult &result : results)
    tests.push_back({fileNameOf(result.folder), elementFor(result.result).str(),
                     nameOf(result.result).str() + ": " + result.detail,
                     result.seconds});
  return toJUnit("replay", compiler, tests);
}

} // namespace tosafuzz
