#include "oracles/Symptom.h"

namespace tosafuzz {

static constexpr llvm::StringLiteral kNoLongerConforming =
    "no longer conforming ";

static constexpr std::pair<Symptom::Sort, llvm::StringLiteral> kNames[] = {
    {Symptom::Values, "values"},
    {Symptom::Shape, "shape"},
    {Symptom::LostNaN, "lost nan"},
    {Symptom::LostInfinity, "lost infinity"},
    {Symptom::SignOfZero, "sign of zero"},
    {Symptom::Undefined, "undefined"},
    {Symptom::UndefinedAttribute, "undefined attribute"},
    {Symptom::NoLongerConforming, kNoLongerConforming},
    {Symptom::Accepted, "accepted"},
    {Symptom::AcceptedWithSeveralFaults, "accepted with several faults"},
    {Symptom::WrongSize, "wrong size"},
    {Symptom::WrongRank, "wrong rank"},
    {Symptom::InferenceFailed, "failed"},
    {Symptom::IllegalOutput, "illegal output"}};

std::string nameOf(const Symptom &symptom) {
  for (auto [sort, name] : kNames)
    if (sort == symptom.sort)
      return name.str() + symptom.wording;
  return symptom.wording;
}

Symptom parseSymptom(llvm::StringRef name) {
  if (name.consume_front(kNoLongerConforming))
    return {Symptom::NoLongerConforming, name.str()};
  for (auto [sort, sortName] : kNames)
    if (sortName == name)
      return sort;
  return Symptom::worded(name.str());
}

} // namespace tosafuzz
