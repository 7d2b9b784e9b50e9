<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="things" tilewidth="16" tileheight="16" tilecount="48" columns="8">
 <image source="../art/things.png" width="128" height="96"/>
 <tile id="0" type="start"/>
 <tile id="12" type="gem"/>
 <tile id="16" type="beetle"/>
 <tile id="18" type="bat"/>
 <tile id="20" type="spring"/>
 <tile id="22" type="lift"/>
 <tile id="23" type="sign"/>
 <tile id="24" type="lantern"/>
 <tile id="26" type="door"/>
</tileset>
