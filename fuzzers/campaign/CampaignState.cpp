#include "fuzzers/campaign/CampaignState.h"

#include "support/Json.h"

namespace tosafuzz {

using KeysBySignature = std::map<std::string, std::vector<uint64_t>>;

std::string stateToJson(const CampaignFolder &folder) {
  KeysBySignature keys;
  for (const auto &[key, signature] : folder.memory.signatureOfKey)
    keys[signature].push_back(key);
  Json groups = Json::array();
  for (const auto &[id, group] : folder.memory.groups)
    groups.push_back({id, group.triaged, group.found});
  return jsonText({{"format", kCampaignFormatVersion},
                   {"fingerprint", folder.fingerprint},
                   {"keys", keys},
                   {"groups", groups},
                   {"waiting_hits", folder.waitingHits},
                   {"layout", folder.coverage.layout},
                   {"blocks", folder.coverage.reached}}) +
         "\n";
}

llvm::Error parseState(llvm::StringRef text, CampaignFolder &folder) {
  return readJson(text, [&](const Json &state) {
    std::string fingerprint = state.at("fingerprint");
    KeysBySignature keys = state.at("keys");
    std::vector<std::array<uint64_t, 3>> groups = state.at("groups");
    std::map<uint64_t, uint64_t> hits = state.at("waiting_hits");
    uint64_t layout = state.at("layout");
    std::vector<uint32_t> blocks = state.at("blocks");

    folder.fingerprint = fingerprint;
    for (const auto &[signature, list] : keys)
      for (uint64_t key : list)
        folder.memory.signatureOfKey[key] = signature;
    for (auto [id, triaged, found] : groups)
      folder.memory.groups[id] = {triaged, found};
    folder.waitingHits = hits;
    folder.coverage.layout = layout;
    folder.coverage.reached.insert(blocks.begin(), blocks.end());
  });
}

} // namespace tosafuzz
