#pragma once
#include <qcustomplot.h>

#include <QtWidgets>

#include "cmake/precompiled/standard.h"
