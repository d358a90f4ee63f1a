"""The Milky Way as a host galaxy, for models that learnt from the `host_*` columns."""

HOST = {
    # Bland-Hawthorn & Gerhard (2016): stellar mass, circular speed at the Sun, thin disc's length.
    "host_mass": (5e10, "solMass"),
    "host_v_max": (238.0, "km / s"),
    "host_r_disc": (2.6, "kpc"),
    # Lian et al. (2024): the half-mass radius.
    "host_r_half": (4.12, "kpc"),
}
