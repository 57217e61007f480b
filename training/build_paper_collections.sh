#!/usr/bin/env bash
# Builds the small collections for the papers' methods, whose sources must all be translated:
# "training", a larger "training-untranslated" for simulated-embeddings, and the twins
# "two-languages" and "one-language" from other sittings.
# Usage: build_paper_collections.sh PARALLEL_DIR OUT_DIR
set -euo pipefail
europarl=$1/europarl-en-fr.jsonl out=$2
sample=$(mktemp) && trap 'rm -f "$sample"' EXIT

build() {
    local name=$1 from=$2 lengths=$3 documents=$4 sentences=$5
    crosstrace corpus "$sample" --out "$out/$name" --source-languages "$from" --languages en \
        --documents "$documents" --sentences "$sentences" --lengths "$lengths" --seed 1 \
        --obfuscation reparagraphed
}

awk '(size += length) < 2000000' "$europarl" > "$sample"
build training fr 150-500:1,500-1500:1,1501-5000:1 36 350
awk '(size += length) < 7000000' "$europarl" > "$sample"
build training-untranslated fr 150-500:1,500-1500:1,1501-5000:1 45 200
awk '(size += length) > 20000000 && size < 21600000' "$europarl" > "$sample"
build two-languages fr 500-1500:30,1501-5000:60,5001-15000:10 45 130
build one-language en 500-1500:30,1501-5000:60,5001-15000:10 45 130
