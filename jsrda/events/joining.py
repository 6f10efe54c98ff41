"""Cut clips → a made-up recording, with pauses and with motion that is no action."""

from collections.abc import Sequence

import numpy as np

from jsrda.events.examples import Example

SHORT_PAUSE = 5  # steps, at most
LONG_PAUSES = 0.3  # this share may last as long as a clip
ENOUGH_CLIPS, MOST_ROUNDS = 120, 4  # a few clips are each used several times, with other neighbours


def joined(clips: Sequence[Example], random: np.random.Generator) -> Example:
    pool = np.concatenate([clip.vectors for clip in clips])
    centre, spread = pool.mean(axis=0), pool.std(axis=0)

    def pause() -> np.ndarray:
        longest = SHORT_PAUSE if random.random() > LONG_PAUSES else len(pool) // len(clips)
        return np.zeros((random.integers(longest + 1), pool.shape[1]))

    def filler() -> np.ndarray:
        """Part of an action, steps of any actions in no order, or something steady that is like none of them."""
        model, kind = clips[int(random.integers(len(clips)))].vectors, random.integers(3)
        if kind == 0:
            start = random.integers(len(model))
            return model[start : start + random.integers(1, max(2, len(model) // 3))]
        if kind == 1:
            return pool[random.integers(len(pool), size=random.integers(1, len(model) + 1))]
        return centre + spread * (0.8 * random.standard_normal(len(centre)) + 0.6 * random.standard_normal(model.shape))

    parts, spans, labels, length = [], [], [], 0
    for _ in range(min(MOST_ROUNDS, -(-ENOUGH_CLIPS // len(clips)))):
        for index in random.permutation(len(clips)):
            before = [pause(), filler(), pause()]
            length += sum(map(len, before))
            parts += [*before, clips[index].vectors]
            spans.append(clips[index].spans + length)
            labels.append(clips[index].labels)
            length += len(clips[index].vectors)
    return Example(np.concatenate(parts, dtype=np.float32), np.concatenate(spans), np.concatenate(labels))
