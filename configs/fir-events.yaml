# Finding falls, sitting down and standing up in Nagoya FIR's whole recordings. Everything else is background.
# The people of one day share their recordings, so they are left out together.
title: Nagoya FIR, events
extends: fir.yaml
dataset: {classes: [falling, sitdown, standup]}
events: true
quoted: []
