"""Neural translation into English, on CTranslate2."""
