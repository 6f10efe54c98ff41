"""The public datasets as the papers use them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Published:
    title: str
    download: str  # what to look for
    example: str  # a clip's path in the unpacked download
    classes: tuple[str, ...]  # empty: whatever the folders are called
    clips: int
    views: tuple[str, ...] | None = None  # None: one view
    actors: tuple[str, ...] | None = None  # None: the paths do not tell


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


NUMA_CLASSES = _names(
    "pick-up-one-hand pick-up-two-hands drop-trash walk-around sit-down stand-up donning doffing throw carry"
)
NUMA_VIEWS = _names("v01 v02 v03")
NUMA_ACTORS = tuple(f"s{number:02}" for number in range(1, 11))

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
        classes=NUMA_CLASSES,
        clips=1509,
        views=NUMA_VIEWS,
        actors=NUMA_ACTORS,
    ),
    "numa-skeletons": Published(
        title="NUMA's skeletons",
        download="the folder all_sqe of Northwestern-UCLA's skeletons (Wang et al.)",
        example="all_sqe/a06_s01_e00_v03.json",
        classes=NUMA_CLASSES,
        clips=1484,
        views=NUMA_VIEWS,
        actors=NUMA_ACTORS,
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
    "fir": Published(
        title="Nagoya FIR",
        download="the Low-Resolution FIR Action Dataset (Kawashima et al.)",
        example="20170203/raw/20170203_p10_dark1.csv, with annotation/annotation_20170203_human.csv",
        classes=_names("walk sitdown standup falling no-action"),
        clips=2520,
        actors=tuple(f"human{number}" for number in range(1, 10)),
    ),
    "jhmdb": Published(
        title="JHMDB",
        download="the videos and splits of JHMDB (Jhuang et al.)",
        example="videos/catch/NAME.avi, with splits/catch_test_split1.txt",
        classes=_names(
            "brush_hair catch clap climb_stairs golf jump kick_ball pick pour pullup push run shoot_ball shoot_bow "
            "shoot_gun sit stand swing_baseball throw walk wave"
        ),
        clips=928,
    ),
    "hmdb51": Published(
        title="HMDB51",
        download="the videos and splits of HMDB51 (Kuehne et al.)",
        example="hmdb51_org/catch/NAME.avi, with testTrainMulti_7030_splits/catch_test_split1.txt",
        classes=(),
        clips=6766,
    ),
    "ucf101": Published(
        title="UCF101",
        download="the videos and recognition splits of UCF101 (Soomro, Zamir and Shah)",
        example="UCF-101/Archery/v_Archery_g08_c01.avi, with ucfTrainTestlist/trainlist01.txt",
        classes=(),
        clips=13320,
    ),
    "ntu": Published(
        title="NTU RGB+D",
        download="the RGB videos of NTU RGB+D (Shahroudy et al.)",
        example="nturgb+d_rgb/S001C002P003R002A013_rgb.avi",
        classes=tuple(f"a{number:03}" for number in range(1, 61)),
        clips=56880,
        views=_names("c001 c002 c003"),
        actors=tuple(f"p{number:03}" for number in range(1, 41)),
    ),
}
