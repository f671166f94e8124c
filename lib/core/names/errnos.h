/* Errno names and numbers, which differ between targets. */
#pragma once

#include "names/abi.h"

int scb_errno_number(const struct abi *abi, const char *name);      /* -1 if unknown */
const char *scb_errno_name(const struct abi *abi, uint32_t number); /* NULL if unknown */
uint32_t scb_enosys(const struct abi *abi);
