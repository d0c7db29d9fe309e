#include "tools/ToolMain.h"

int main(int argc, char **argv) { return tosafuzz::toolMain(argc, argv); }
