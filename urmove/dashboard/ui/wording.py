"""What the Data page calls the settings and roles that notices point to."""

from urmove.errors import Setting

FIELDS = {
    "timezone": "City’s time zone",
    "log_timezone": "Clock of these logs",
    "ignore_offsets": "Ignore Z and offsets",
    "date_order": "Date order",
    "timeout": "Sighting lasts",
    "crs": "Coordinate system",
    "swap_positions": "Swap latitude and longitude",
    "encoding": "Encoding",
    "force": "Import all the same",
}
_ROLES = {
    "user": "Device or user",
    "ap": "Access point",
    "id": "Place’s id",
    "lat": "Latitude or y",
    "lon": "Longitude or x",
    "position": "Position in one column",
    "new_ap": "Roamed to",
    "updated": "Last updated",
    "delay": "Delay in seconds",
    "end_date": "Date of the end",
    "session": "Session id",
    **{
        f"{end}_{role}": f"{end.capitalize()}’s {name}"
        for end in ("origin", "destination")
        for role, name in {
            "name": "name",
            "lat": "latitude",
            "lon": "longitude",
            "position": "position",
        }.items()
    },
}


def role_name(role: str) -> str:
    return _ROLES.get(role) or role.replace("_", " ").capitalize()


def as_field(setting: Setting) -> str | None:
    if setting.name == "column":
        return f"“{role_name(setting.value.partition('=')[0])}”"
    if setting.name == "log_timezone" and setting.value:
        return f"“{FIELDS[setting.name]}”, set to {setting.value}"
    return f"“{FIELDS[setting.name]}”" if setting.name in FIELDS else None
