#pragma once
#include <QTest>

#include "cmake/precompiled/standard.h"
