/* discosweep as a library. Build with: cc app.c $(pkg-config --cflags --libs discosweep) */
#ifndef DISCOSWEEP_H
#define DISCOSWEEP_H

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "discosweep/analyse.h"
#include "discosweep/corpus.h"
#include "discosweep/embed.h"
#include "discosweep/encoder.h"
#include "discosweep/error.h"
#include "discosweep/evaluate.h"
#include "discosweep/explain.h"
#include "discosweep/import.h"
#include "discosweep/manage.h"
#include "discosweep/mine.h"
#include "discosweep/parse.h"
#include "discosweep/predict.h"
#include "discosweep/results.h"
#include "discosweep/run.h"

#ifdef __cplusplus
}
#endif

#endif
