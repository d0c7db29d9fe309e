// The index of this folder: addBinaryOps is all that Binary.cpp exports, and so
// on. Table's constructor calls each of them.

#pragma once

#include "tosa/ops/Definition.h"

namespace tosafuzz {

void addBinaryOps(Table &table);
void addComparisonOps(Table &table);
void addConversionOps(Table &table);
void addConvolutionOps(Table &table);
void addDataOps(Table &table);
/// It runs last, since it adds to the rows of the others.
void addDraftRows(Table &table);
void addFftOps(Table &table);
void addForeignOps(Table &table);
void addImageOps(Table &table);
void addIndexingOps(Table &table);
void addLayoutOps(Table &table);
void addPoolingOps(Table &table);
void addReductionOps(Table &table);
void addShapeOps(Table &table);
void addUnaryOps(Table &table);

} // namespace tosafuzz
