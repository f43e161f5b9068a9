and the workers sold the mill. They left
<corpus>
<sentence><text>UNK and the workers sold -LRB- the mill .</text><annotationSet frameName="Commerce_sell"><layer name="Target"><label start="20" end="23" name="Target"/></layer></annotationSet><annotationSet frameName="Commerce_sell"><layer name="Target"><label start="20" end="23" name="Target"/></layer></annotationSet><annotationSet frameName="Employing"><layer name="Target"><label start="12" end="18" name="Target"/></layer></annotationSet><annotationSet frameName="Employing"><layer name="Target"><label start="12" end="18" name="Target"/></layer></annotationSet></sentence>
<sentence><text>Oh</text></sentence>
<sentence><text>They left .</text><annotationSet frameName="Departing"><layer name="Target"><label start="5" end="8" name="Target"/></layer></annotationSet><annotationSet frameName="Departing"><layer name="Target"><label start="5" end="8" name="Target"/></layer></annotationSet></sentence>
</corpus>
