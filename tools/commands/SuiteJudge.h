// `tosafuzz suite judge`, which SuiteExport.cpp adds beside `suite export`.

#pragma once

#include "tools/flags/Command.h"

namespace tosafuzz {

Command addSuiteJudgeCommand(CLI::App &suite);

} // namespace tosafuzz
