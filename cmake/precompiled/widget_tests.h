#pragma once
#include <QTest>

#include "cmake/precompiled/widgets.h"
