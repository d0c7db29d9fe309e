#include "reports/render/FamilyIssues.h"

#include "reports/render/Template.h"
#include "reports/render/Title.h"
#include "support/Files.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

std::string familyIssuePath(llvm::StringRef family) {
  return "families/" + folderName(family) + ".md";
}

llvm::Error writeFamilyIssues(llvm::StringRef folder,
                              const CampaignSummary &campaign) {
  std::map<std::string, std::vector<const StoredFinding *>> families;
  for (const StoredFinding &stored : campaign.findings)
    if (!stored.sightings.fixed)
      families[stored.finding.family].push_back(&stored);
  for (auto &[family, members] : families) {
    std::ranges::sort(members, {}, [](const StoredFinding *stored) {
      const Finding &finding = stored->finding;
      return std::tuple(finding.flaky, finding.priority, finding.ops.size(),
                        finding.signature);
    });
    TemplateData others = TemplateData::array();
    for (const StoredFinding *stored : llvm::drop_begin(members))
      others.push_back({{"title", titleOf(stored->finding)},
                        {"priority", stored->finding.priority},
                        {"folder", fileNameOf(stored->folder)}});
    std::string best =
        llvm::expectedToOptional(
            readFile(joinPath(members.front()->folder, "issue.md")))
            .value_or("");
    if (llvm::Error error = writeFile(
            joinPath(folder, familyIssuePath(family)),
            best + renderTemplate("family.md", {{"family", family},
                                                {"has_others", !others.empty()},
                                                {"others", others}})))
      return error;
  }
  return llvm::Error::success();
}

} // namespace tosafuzz
