#include "support/Json.h"

namespace tosafuzz {

std::string jsonText(const Json &json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

llvm::Error readJson(llvm::StringRef text,
                     llvm::function_ref<void(Json &)> read) {
  try {
    Json json = Json::parse(text);
    read(json);
    return llvm::Error::success();
  } catch (const Json::exception &error) {
    // What stands in brackets is the library's own number for the error.
    return llvm::createStringError(
        llvm::StringRef(error.what()).split("] ").second);
  } catch (const std::invalid_argument &error) {
    return llvm::createStringError(llvm::Twine(error.what()));
  }
}

} // namespace tosafuzz
