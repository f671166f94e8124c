/* A SeccompProfile means what the Security Profiles Operator writes to the node. */
#pragma once

#include "json/value.h"

/* Sets to null, with a warning, all in `spec` that would not reach the node. */
int scb_kubernetes_prune(const struct value *spec, struct report *report);
