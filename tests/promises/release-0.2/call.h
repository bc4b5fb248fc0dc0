/* A call between the keys 01... (the host) and 02..., with the id 03... and the ephemeral keys
 * 04... and 05.... The messages are in hex. */
static const char PROMISED_IDENTITY[] = "pt14o3qy6xptygvmsn3vkdpmpb2weqejazo";
static const char PROMISED_CALLER_NAME[] = "caller-777177b01f635be2";
static const char PROMISED_HOST_TOPIC[] = "peertop/1/pt14o3qy6xptygvmsn3vkdpmpb2weqejazo/host";
static const char PROMISED_CALLER_TOPIC[] =
    "peertop/1/pt14o3qy6xptygvmsn3vkdpmpb2weqejazo/caller/03030303030303030303030303030303";
static const char PROMISED_HELLO[] =
    "0103030303030303030303030303030303ac01b2209e86354fb853237b5de0f4fab13c7fcbf433a61c019369"
    "617fecf10b";
static const char PROMISED_SERVERS[] =
    "020303030303030303030303030303030350a61409b1ddd0325e9b16b700e719e9772c07000b1bd7786e907c"
    "653d20495d65c5a63dfd994777327e568c89ba77ff8f3e4c38990cc23a9ffe0dac4d1cd196a34f124776ec25"
    "660cd5c13adcd315e3afc33861edc7b4d0d21e0369f8af726a1ec3322e1ba29e37c685d749734d7d3b76fa";
static const char PROMISED_OFFER[] =
    "0303030303030303030303030303030303c9557b39fdd66a69291483206e6a934d78280f47a9e3db4a07a28f"
    "fc17a6b498f7672a9e82f927d0223cef1bf9d9598f41296aae1b81e4be560a5aab999453ac972dbc1a672679"
    "8e4099debd57e54cc678d0";
static const char PROMISED_END[] =
    "0403030303030303030303030303030303d48c4a035b8318394cc7a8a7ef7b48406e89e18760cec8aacaad92"
    "7f8367";
