#!/usr/bin/env bash
# Builds the collections that the shipped classifier is trained on.
# Usage: build_collections.sh PARALLEL_DIR OUT_DIR [SEED]
# Another seed gives collections of the same kinds to tune on.
set -euo pipefail
parallel=$1 out=$2 seed=${3:-0}

all=ar,cs,de,el,en,es,fa,fr,he,hi,id,it,ja,ko,nl,pl,pt,ru,sw,tr,uk,vi,zh
others=${all/en,/},th
europarl=("$parallel"/europarl-en-fr.jsonl)
flores=("$parallel"/flores200.jsonl)
news=("$parallel"/newstest*.jsonl)
# The two files from English translate the same text, so no collection has both.
wmt_ja=("$parallel"/wmt22-{de-en,en-ja,ru-en}.jsonl)
wmt_zh=("$parallel"/wmt22-{en-zh,ja-en,uk-en}.jsonl)
# Short cases are the hard ones, so there are more of them than in Pereira's recipe.
lengths=60-150:8,150-500:42,500-1500:42,1500-4000:8

build() {
    local name=$1 from=$2 into=$3 documents=$4 sentences=$5
    shift 5
    seed=$((seed + 1))
    crosstrace corpus "$@" --out "$out/$name" --source-languages "$from" --languages "$into" \
        --documents "$documents" --sentences "$sentences" --lengths $lengths --seed $seed
}

build europarl fr en 130 130 "${europarl[@]}"
build europarl-copies en en 130 130 "${europarl[@]}"
build news-from-english en cs,de,es,fr 60 70 "${news[@]}"
build news-any cs,de,en,es,fr cs,de,en,es,fr 50 70 "${news[@]}"
build news-copies cs,de,en,es,fr cs,de,en,es,fr 40 70 "${news[@]}" --verbatim
build wmt-from-english-1 en de,ja,ru 25 70 "${wmt_ja[@]}"
build wmt-from-english-2 en ja,uk,zh 25 70 "${wmt_zh[@]}"
build wmt-into-english-1 de,ja,ru en 25 70 "${wmt_ja[@]}"
build wmt-into-english-2 ja,uk,zh en 25 70 "${wmt_zh[@]}"
build flores-from-english en "$others" 110 35 "${flores[@]}"
build flores-any-1 $all $all 90 35 "${flores[@]}"
build flores-any-2 $all $all 90 35 "${flores[@]}"
lengths=100-250:1,250-500:1 build flores-short-1 $all $all 110 25 "${flores[@]}"
lengths=100-250:1,250-500:1 build flores-short-2 $all $all 110 25 "${flores[@]}" --obfuscation merged
for obfuscation in reordered merged; do
    build flores-$obfuscation $all $all 45 35 "${flores[@]}" --obfuscation $obfuscation
done
build wmt-merged ja,uk,zh en 25 70 "${wmt_zh[@]}" --obfuscation merged
build news-merged cs,de,en,es,fr cs,de,en,es,fr 30 70 "${news[@]}" --obfuscation merged
build news-synonyms en en 30 70 "${news[@]}" --obfuscation synonyms
# Where the lexicon is weak, only the encoder tells a case.
weak=ar,cs,fa,hi,ja,ko,pl,sw,th,tr,uk,vi,zh
for number in 1 2 3; do
    lengths=100-250:1,250-500:2,500-1000:1 build flores-weak-$number $weak $weak 130 25 "${flores[@]}"
done
lengths=150-500:2,500-1000:1 build flores-weak-merged $weak $weak 110 25 "${flores[@]}" --obfuscation merged
lengths=150-500:2,500-1000:1 build news-short cs,de,en,es,fr cs,de,en,es,fr 90 50 "${news[@]}"
lengths=150-500:2,500-1000:1 build wmt-short-1 en ja,ru 40 50 "${wmt_ja[@]}"
lengths=150-500:2,500-1000:1 build wmt-short-2 ja,uk,zh en 40 50 "${wmt_zh[@]}"

# Parallel text has no paraphrases. A machine's translation beside a person's is one.
small=$(mktemp -d) && trap 'rm -rf "$small"' EXIT
awk '(size += length) < 2000000' "${europarl[@]}" > "$small/sample.jsonl"
crosstrace corpus "$small/sample.jsonl" --out "$small/french" --source-languages fr --languages en \
    --documents 60 --sentences 130 --lengths $lengths --seed 1
CROSSTRACE_TRANSLATION_MODEL=google/flan-t5-base \
    python "$(dirname "$0")/paraphrase_collection.py" "$small/french" "$out/europarl-paraphrases"
