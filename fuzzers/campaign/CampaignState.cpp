#include "fuzzers/campaign/CampaignState.h"

#include "compiler/Compilers.h"
#include "support/Json.h"
#include "llvm/Support/FormatVariadic.h"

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
                   {"corpus_is_measured", folder.corpusIsMeasured},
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
    folder.corpusIsMeasured = state.value(
        "corpus_is_measured", !blocks.empty() || folder.corpusEntries == 0);
    folder.coverage.layout = layout;
    folder.coverage.reached.insert(blocks.begin(), blocks.end());
  });
}

std::string waitingFileName(const WaitingFailure &failure) {
  std::string name =
      llvm::formatv("{0:x-16}-{1:x-16}{2}", failure.key, failure.group,
                    failure.onBaseline ? "-baseline" : "");
  if (failure.weight != 1)
    name += "+" + std::to_string(failure.weight);
  if (failure.kind && failure.compiler)
    name +=
        ("." + nameOf(*failure.kind) + "." + nameOf(*failure.compiler)).str();
  return name;
}

std::optional<WaitingFailure> parseWaitingFileName(llvm::StringRef name) {
  auto [stem, origin] = name.split('.');
  auto [kind, compiler] = origin.split('.');
  auto [keys, weight] = stem.split('+');
  WaitingFailure failure{.onBaseline = keys.consume_back("-baseline"),
                         .kind = parseKind(kind),
                         .compiler = parseCompilerKind(compiler)};
  auto [key, group] = keys.split('-');
  if ((!weight.empty() && weight.getAsInteger(10, failure.weight)) ||
      key.getAsInteger(16, failure.key) ||
      group.getAsInteger(16, failure.group))
    return std::nullopt;
  return failure;
}

} // namespace tosafuzz
