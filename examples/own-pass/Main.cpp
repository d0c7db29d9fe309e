// The whole of tosafuzz, with one more pass linked in.

#include "tools/ToolMain.h"

void registerSwapOperandsPass();

int main(int argc, char **argv) {
  registerSwapOperandsPass();
  return tosafuzz::toolMain(argc, argv);
}
