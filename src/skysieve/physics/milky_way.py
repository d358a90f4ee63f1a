"""The Milky Way as a host galaxy, for models that learnt from the `host_*` columns."""

HOST = {
    # Bland-Hawthorn & Gerhard (2016): stellar mass, circular speed at the Sun, thin disc's length.
    "host_mass": 5e10,
    "host_v_max": 238.0,
    "host_r_disc": 2.6,
    # Lian et al. (2024): the half-mass radius.
    "host_r_half": 4.12,
}
