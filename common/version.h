#pragma once

#define UNIONJAIL_VERSION "0.1.0"
