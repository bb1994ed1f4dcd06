"""The reader's time zone."""

from contextlib import suppress
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import streamlit as st


def fuseau_du_navigateur() -> tzinfo:
    """A zone that this server does not know still has today's offset."""
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(st.context.timezone or "")
    return timezone(timedelta(minutes=-(st.context.timezone_offset or 0)))
