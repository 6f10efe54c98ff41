#!/usr/bin/env bash
# Rebuilds results/. Usage: scripts/rebuild_results.sh [NAME...]
# Needs the data, and for `sources` and `probabilities` the network extra: see results/README.md.
set -euo pipefail
cd "$(dirname "$0")/.."
make --silent install
export PATH="$PWD/.venv/bin:$PATH"
rendered='--set dataset.name=rendered-numa --set dataset.footage=rendered --set "title=Rendered NUMA"'
subset='--set dataset.name=ixmas-subset --set "title=IXMAS subset"'
recordings='python -m scripts.make_recordings ixmas "$IXMAS_SUBSET" runs/joined &&'
recordings+=' python -m scripts.make_recordings numa "$SKELETONS" runs/drawn &&'

# Prints the command that makes runs/NAME.
command_for() {
  case $1 in
    ixmas) echo "jsrda run --config ixmas.yaml --data \"\$IXMAS_SUBSET\" $subset --set dataset.classes=null" \
      "--set 'tasks=cam0->cam1,cam1->cam0,cam2->cam3,cam3->cam2' --set noise_control=true" ;;
    table1) echo "make table1 DATA=\"\$IXMAS_SUBSET\" ARGS='$subset'" ;;
    table3 | table4) echo "make $1 DATA=\"\$RENDERED_NUMA\" ARGS='$rendered'" ;;
    rews) echo "jsrda run --config numa.yaml --data \"\$RENDERED_NUMA\" $rendered --set tasks=single --set quoted=[]" \
      "--set methods=svm,rews,rews-no-weights,bridge --set protocols=random-split,leave-one-actor-out" ;;
    office-caltech) echo "python scripts/prepare_office_caltech.py \"\$OFFICE_CALTECH\" runs/office-caltech.npz &&" \
      "jsrda run --config office-caltech.yaml --data runs/office-caltech.npz" ;;
    bridge) echo "python -m scripts.compare_bridge \"\$IXMAS_SUBSET\" \"\$RENDERED_NUMA\"" ;;
    sources) echo "python -m scripts.compare_sources \"\$FIR\" \"\$JHMDB\" \"\$SKELETONS\" \"\$IXMAS_SUBSET\"" ;;
    events) echo "$recordings python -m scripts.compare_events runs/joined \"\$IXMAS_SUBSET\" \"\$FIR\" runs/drawn" ;;
    adapt) echo "$recordings python -m scripts.check_adapt runs/joined runs/drawn" ;;
    probabilities) echo "python -m scripts.check_probabilities \"\$FIR\" \"\$JHMDB\" \"\$IXMAS_SUBSET\"" ;;
    streams) echo "$recordings python -m scripts.check_streams runs/joined \"\$FIR\"" ;;
    tracks) echo "$recordings python -m scripts.check_tracks \"\$IXMAS_SUBSET\" runs/joined runs/drawn" ;;
    cameras) echo "python -m scripts.other_cameras \"\$IXMAS_SUBSET\"" ;;
    *) echo "$1: no such result" >&2 && return 1 ;;
  esac
}

[ $# -gt 0 ] || set -- ixmas table1 table3 table4 rews office-caltech bridge cameras sources events adapt probabilities streams tracks
for name; do
  command=$(command_for "$name")
  mkdir -p "runs/$name"
  case $name in
    bridge | cameras | sources | events | adapt | probabilities | streams | tracks)
      { printf '# %s\n\n' "$name" && eval "$command"; } >"runs/$name/results.md" ;;
    table*) eval "$command" ;;
    *) eval "$command" --out "runs/$name" ;;
  esac
  { cat "runs/$name/results.md" && printf '\n## Command\n\n    %s\n' "$command"; } >"results/$name.md"
  [ ! -e "runs/$name/results.csv" ] || cp "runs/$name/results.csv" "results/$name.csv"
done
