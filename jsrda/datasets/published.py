"""The five public datasets as the papers use them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Published:
    title: str
    download: str  # what to look for
    example: str  # a clip's path in the unpacked download
    classes: tuple[str, ...]
    clips: int
    views: tuple[str, ...] | None = None  # None: one view
    actors: tuple[str, ...] | None = None  # None: the paths do not tell


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


PUBLISHED = {
    "ixmas": Published(
        title="IXMAS",
        download="the cropped clips from EPFL's CVLab, or the frames and label files from INRIA (Weinland et al.)",
        example="alba1_01_check-watch_cam4_frames_0053_0097.avi, or alba1_png/cam0/img0000.png with alba1_truth.txt",
        classes=_names("check-watch cross-arms scratch-head sit-down get-up turn-around walk wave punch kick pick-up"),
        clips=1650,
        views=_names("cam0 cam1 cam2 cam3 cam4"),
        actors=_names("alba amel andreas chiara clare daniel florian hedlena julien nicolas"),
    ),
    "numa": Published(
        title="NUMA",
        download="the videos or frames of the Northwestern-UCLA Multiview Action 3D dataset (Wang et al.)",
        example="multiview_action_videos/a01/v01_s01_e00.avi, or multiview_action/view_1/a01_s01_e00/",
        classes=_names(
            "pick-up-one-hand pick-up-two-hands drop-trash walk-around sit-down stand-up donning doffing throw carry"
        ),
        clips=1509,
        views=_names("v01 v02 v03"),
        actors=tuple(f"s{number:02}" for number in range(1, 11)),
    ),
    "wvu": Published(
        title="WVU",
        download="the WVU multi-view action dataset (Ramagiri, Kavi and Kulathumani)",
        example="{label}/{take}/{view}; set dataset.pattern if yours differ",
        classes=_names(
            "standing-still nodding-head clapping waving-one-hand waving-two-hands punching jogging jumping-jack "
            "kicking picking throwing bowling"
        ),
        clips=6240,
        views=tuple(f"cam{number}" for number in range(8)),
    ),
    "muhavi": Published(
        title="MuHAVi",
        download="the frames of the MuHAVi multi-camera dataset (Singh, Velastin and Ragheb)",
        example="Kick/Person1/Camera_3/00000221.jpg",
        classes=_names(
            "WalkTurnBack RunStop Punch Kick ShotGunCollapse PullHeavyObject PickupThrowObject WalkFall LookInCar "
            "CrawlOnKnees WaveArms DrawGraffiti JumpOverFence DrunkWalk ClimbLadder SmashObject JumpOverGap"
        ),
        clips=17 * 7 * 4,
        views=_names("cam1 cam3 cam4 cam6"),
        actors=tuple(f"person{number}" for number in range(1, 8)),
    ),
    "infar": Published(
        title="InfAR",
        download="the InfAR infrared action dataset (12 actions, 600 clips)",
        example="a folder per class, such as fight/; set dataset.pattern if yours differ",
        classes=_names("fight handshake handclapping hug jog jump punch push skip walk wave1 wave2"),
        clips=600,
    ),
}
