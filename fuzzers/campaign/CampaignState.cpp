// The part of a CampaignFolder that `state.json` holds.

#include "fuzzers/campaign/CampaignFolder.h"

#include "llvm/Support/JSON.h"

namespace json = llvm::json;

namespace tosafuzz {

std::string stateToJson(const CampaignFolder &folder) {
  std::map<std::string, std::vector<uint64_t>> keys;
  for (const auto &[key, signature] : folder.memory.signatureOfKey)
    keys[signature].push_back(key);
  json::Object keysBySignature;
  for (const auto &[signature, list] : keys)
    keysBySignature[signature] = list;
  json::Array groups;
  for (const auto &[id, group] : folder.memory.groups)
    groups.push_back({id, group.triaged, group.found});
  json::Array hits;
  for (const auto &[key, count] : folder.waitingHits)
    hits.push_back({key, count});

  std::string text;
  llvm::raw_string_ostream stream(text);
  stream.SetBuffered();
  stream << json::Value(
      json::Object{{"format", kCampaignFormatVersion},
                   {"fingerprint", folder.fingerprint},
                   {"keys", std::move(keysBySignature)},
                   {"groups", std::move(groups)},
                   {"waiting_hits", std::move(hits)},
                   {"layout", folder.coverage.layout},
                   {"blocks", json::Array(folder.coverage.reached)}});
  stream.flush();
  return text + "\n";
}

llvm::Error parseState(llvm::StringRef text, CampaignFolder &folder) {
  llvm::Expected<json::Value> document = json::parse(text);
  if (!document)
    return document.takeError();
  using Numbers = std::vector<uint64_t>;
  std::string fingerprint;
  std::map<std::string, Numbers> keys;
  std::vector<Numbers> groups, hits;
  uint64_t layout = 0;
  Numbers blocks;
  json::Path::Root root("state");
  json::ObjectMapper mapper(*document, root);
  if (!mapper || !mapper.map("fingerprint", fingerprint) ||
      !mapper.map("keys", keys) || !mapper.map("groups", groups) ||
      !mapper.map("waiting_hits", hits) || !mapper.map("layout", layout) ||
      !mapper.map("blocks", blocks))
    return root.getError();

  folder.fingerprint = fingerprint;
  for (const auto &[signature, list] : keys)
    for (uint64_t key : list)
      folder.memory.signatureOfKey[key] = signature;
  for (const Numbers &group : groups)
    if (group.size() == 3)
      folder.memory.groups[group[0]] = {group[1], group[2]};
  for (const Numbers &hit : hits)
    if (hit.size() == 2)
      folder.waitingHits[hit[0]] = hit[1];
  folder.coverage.layout = layout;
  folder.coverage.reached.insert(blocks.begin(), blocks.end());
  return llvm::Error::success();
}

} // namespace tosafuzz
