#include "index/fields.h"
