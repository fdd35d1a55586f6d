//! For `#[serde(with = ...)]`: serde implements its traits only for arrays of up to 32 items. It is saved as a list.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

pub fn serialize<T: Serialize, S: Serializer, const N: usize>(
    items: &[T; N],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    items[..].serialize(serializer)
}

pub fn deserialize<'a, T: Deserialize<'a>, D: Deserializer<'a>, const N: usize>(
    deserializer: D,
) -> Result<[T; N], D::Error> {
    heapless::Vec::<T, N>::deserialize(deserializer)?.into_array().map_err(|_| D::Error::custom("short array"))
}
