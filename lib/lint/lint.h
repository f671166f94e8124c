/* Finds rules that do not do what they seem to. */
#pragma once

#include "profile/profile.h"

int scb_lint(const struct profile *profile, struct report *report);
