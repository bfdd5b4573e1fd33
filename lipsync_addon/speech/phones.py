"""The sounds that the network tells apart, in the order of its outputs."""

SILENCE = "sil"
ENGLISH_CONSONANTS = "p b m f v th dh t d n l s z sh zh ch jh k g ng hh r w y"
ENGLISH_VOWELS = "aa ae ah ao aw ay eh er ey ih iy ow oy uh uw"
OTHER_CONSONANTS = "dx ts fu"  # a tapped or trilled r; the ts of "tsunami"; the lip-blown f of "Fuji"
OTHER_VOWELS = "a i u e o ue"  # the five pure vowels; the rounded front vowels of "über" and "schön"

VOWEL_PHONES = (*ENGLISH_VOWELS.split(), *OTHER_VOWELS.split())
PHONES = (SILENCE, *ENGLISH_CONSONANTS.split(), *OTHER_CONSONANTS.split(), *VOWEL_PHONES)
INDEX = {phone: index for index, phone in enumerate(PHONES)}
