import re

import pytest

from lipsync_addon.rigs import detect

OCULUS = "sil PP FF TH DD kk CH SS nn RR aa E I O U"
SDK = "sil PP FF TH DD kk CH SS nn RR aa E ih oh ou"
DAZ = "AA EE EH ER F IH IY K L M OW S SH T TH UW W"
CC4 = "Open Explosive Dental_Lip Tight_O Tight Wide Affricate Lip_Open Tongue_up Tongue_Out Tongue_Curl_U"
DIRECT = "EE Er IH Ah Oh W_OO S_Z Ch_J F_V TH T_L_D_N B_M_P K_G_H_NG AE R"
VROID = "A I U E O Close Up Down Small Large Angry Fun Joy"
MICROSOFT = (
    "sil_00 aa_ah_ax_01 aa_02 ao_03 ey_eh_uh_04 er_05 y_iy_ih_ix_06 w_uw_07 ow_08 aw_09 oy_10 ay_11 h_12 "
    "r_13 l_14 s_z_15 sh_ch_jh_zh_16 th_dh_17 f_v_18 d_t_n_19 k_g_ng_20 p_b_m_21"
)
ROCKETBOX = " ".join(f"{number:02}_{name}" for number, name in enumerate(OCULUS.split()))
OTHER_KEYS = ["Basis", "Blink", "Key 1", "Smile", "Brow_A", "Brow_E", "笑い"]


def named(prefix, endings):
    return [prefix + ending for ending in endings.split()]


def keys_of(mapping, viseme):
    return [key for key, _ in mapping.visemes.get(viseme, ())]


@pytest.mark.parametrize("spell", [str, str.upper, str.lower, "Genesis8Female__{}".format, "head.{}".format])
@pytest.mark.parametrize(
    ("rig", "prefix", "endings", "aa_u_pp"),
    [
        ("Oculus", "viseme_", OCULUS, "aa U PP"),
        ("Oculus", "viseme_", SDK, "aa ou PP"),
        ("Oculus", "", SDK, "aa ou PP"),
        ("VRChat", "vrc.v_", SDK.lower().replace(" e ", " ee "), "aa ou pp"),
        ("Rocketbox", "blendShape1.AA_VI_", ROCKETBOX, "10_aa 14_U 01_PP"),
        ("MPFB", "", MICROSOFT, "aa_02 w_uw_07 p_b_m_21"),
        ("Reallusion CC4", "V_", CC4, "Open Tight_O Explosive"),
        ("Reallusion CC3", "", CC4.replace("_O ", "-O "), "Open Tight-O Explosive"),
        ("Reallusion direct", "", DIRECT, "Ah W_OO B_M_P"),
        ("Daz Genesis 3", "eCTRLv", DAZ, "AA UW M"),
        ("Daz Genesis 8.1", "facs_ctrl_v", DAZ, "AA UW M"),
        ("VRoid", "Face.M_F00_000_00_Fcl_MTH_", VROID, "A U"),
        ("VRM", "", "A I U E O", "A U"),
        ("VRM", "", "aa ih ou ee oh", "aa ou"),
        ("MMD", "", "あ２ あ い う えー お ん", "あ う"),
    ],
)
def test_each_rig_whatever_its_case_or_prefix(rig, prefix, endings, aa_u_pp, spell):
    mapping = detect({"Face": [*OTHER_KEYS, *map(spell, named(prefix, endings))]})
    assert mapping.rig.startswith(rig)
    assert mapping.missing == ()
    found = [key for viseme in ("aa", "U", "PP") for key in keys_of(mapping, viseme)]
    assert found == [spell(key) for key in named(prefix, aa_u_pp)]
    assert mapping.vowels_only == (len(found) == 2)


@pytest.mark.parametrize(
    "spell",
    [
        lambda number, key: key,
        lambda number, key: key.replace("Left", "_L").replace("Right", "_R"),
        lambda number, key: f"AK_{number:02}_{key[0].upper()}{key[1:]}",
        lambda number, key: f"A{number:02}_" + re.sub("(?=[A-Z])", "_", key).title(),
    ],
)
def test_arkit_in_each_spelling(arkit_keys, spell):
    keys = [spell(number, key) for number, key in enumerate(arkit_keys)]
    mapping = detect({"Face": keys})
    assert (mapping.rig, mapping.missing) == ("ARKit", ())
    assert keys_of(mapping, "aa") == [keys[arkit_keys.index("jawOpen")]]
    assert not [key for key in mapping.matched if re.search("smile|frown|eye", key.lower())]


def test_visemes_win_over_arkit_and_arkit_over_a_jaw(viseme_keys, arkit_keys):
    assert detect({"Face": ["mouthOpen", *arkit_keys, *viseme_keys]}).matched == tuple(viseme_keys)
    assert detect({"Face": ["mouthOpen", *arkit_keys]}).rig == "ARKit"


@pytest.mark.parametrize("key", ["mouthOpen", "Jaw_Open"])
def test_a_jaw_key_alone(key):
    mapping = detect({"Face": ["mouthSmile", key]})
    assert (mapping.rig, mapping.matched) == ("Jaw only", (key,))


def test_a_missing_key_is_named_and_a_like_one_stands_in(viseme_keys):
    mapping = detect({"Face": [key for key in viseme_keys if key != "viseme_nn"]})
    assert mapping.missing == ("viseme_nn",)
    assert keys_of(mapping, "nn") == ["viseme_DD"]


def test_meshes_may_have_their_own_prefix():
    mapping = detect({"Body": named("Body__eCTRLv", DAZ), "Beard": named("Beard__eCTRLv", DAZ)})
    assert keys_of(mapping, "aa") == ["Body__eCTRLvAA", "Beard__eCTRLvAA"]


def test_the_face_decides_and_not_the_eyes(viseme_keys):
    assert detect({"EyeLeft": viseme_keys, "Wolf3D_Head": ["mouthOpen"]}).rig == "Jaw only"


@pytest.mark.parametrize(
    ("keys", "bones", "jaw"),
    [
        (named("V_", CC4), ["CC_Base_UpperJaw", "CC_Base_JawRoot"], "CC_Base_JawRoot"),
        (["A25_Jaw_Open"], ["CC_Base_JawRoot"], "CC_Base_JawRoot"),
        (named("facs_ctrl_v", DAZ), ["upperjaw", "lowerjaw"], "lowerjaw"),
        (named("AA_VI_", ROCKETBOX), ["Bip01 MJaw"], ""),
        ([], ["Head", "UpperJaw", "mixamorig:Jaw"], "mixamorig:Jaw"),
    ],
)
def test_the_jaw_bone_is_used_where_the_keys_do_not_open_the_mouth(keys, bones, jaw):
    mapping = detect({"Face": keys}, bones)
    assert mapping
    assert mapping.jaw_bone == jaw


def test_an_avatar_with_no_mouth_gives_a_false_mapping():
    assert not detect({"Face": [*OTHER_KEYS, *"JKLMN"]}, ["Head"])
    assert not detect({})
