#include "compiler/mlir/Dialect.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;

bool tosafuzz::isTosa(Operation *operation) {
  return isa_and_present<tosa::TosaDialect>(operation->getDialect());
}

Type tosafuzz::shapeType(MLIRContext *context, int rank) {
  return tosa::shapeType::get(context, rank);
}

std::optional<int> tosafuzz::shapeRank(Type type) {
  if (auto shape = dyn_cast<tosa::shapeType>(type))
    return shape.getRank();
  return std::nullopt;
}

Type tosafuzz::storageType(Type type) {
  auto quantized = dyn_cast<quant::QuantizedType>(type);
  if (!quantized || !quantized.getStorageType() ||
      !quantized.getStorageType().isInteger())
    return {};
  return IntegerType::get(
      type.getContext(), quantized.getStorageTypeIntegralWidth(),
      quantized.isSigned() ? IntegerType::Signless : IntegerType::Unsigned);
}

Attribute tosafuzz::enumerator(MLIRContext *context, StringRef keyword) {
  if (auto mode = tosa::symbolizeNanPropagationMode(keyword))
    return tosa::NanPropagationModeAttr::get(context, *mode);
  if (auto mode = tosa::symbolizeRoundingMode(keyword))
    return tosa::RoundingModeAttr::get(context, *mode);
  if (auto mode = tosa::symbolizeResizeMode(keyword))
    return tosa::ResizeModeAttr::get(context, *mode);
  return {};
}

StringRef tosafuzz::keywordOf(Attribute attribute) {
  if (auto mode = dyn_cast<tosa::NanPropagationModeAttr>(attribute))
    return tosa::stringifyEnum(mode.getValue());
  if (auto mode = dyn_cast<tosa::RoundingModeAttr>(attribute))
    return tosa::stringifyEnum(mode.getValue());
  if (auto mode = dyn_cast<tosa::ResizeModeAttr>(attribute))
    return tosa::stringifyEnum(mode.getValue());
  return "";
}

std::optional<tosafuzz::TargetNames>
tosafuzz::targetAround(Operation *operation) {
  for (; operation; operation = operation->getParentOp()) {
    auto target =
        operation->getAttrOfType<tosa::TargetEnvAttr>("tosa.target_env");
    if (!target)
      continue;
    TargetNames names{tosa::stringifyEnum(target.getLevel())};
    names.isDraft =
        target.getSpecificationVersion() != tosa::SpecificationVersion::V_1_0;
    for (tosa::Profile profile : target.getProfiles())
      names.features.push_back(tosa::stringifyEnum(profile));
    for (tosa::Extension extension : target.getExtensions())
      names.features.push_back(tosa::stringifyEnum(extension));
    return names;
  }
  return std::nullopt;
}
